// Starts the machine's Chromium or Firefox for a test.
import { chromium, firefox } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { findProgram, need } from './environment.js';

/** Both show scrollbars that take up room, and keep a page in memory for Back, as on most desktops. */
export const BROWSERS = {
  chromium: {
    executablePath: process.env.TOXSPAN_BROWSER ?? findProgram('chromium', 'chromium-browser', 'google-chrome'),
    args: ['--disable-gpu', '--disable-quic'],
    ignoreDefaultArgs: ['--hide-scrollbars', '--disable-back-forward-cache'],
  },
  // A stock Firefox, over WebDriver BiDi. It runs only when named, since it must suit Playwright's version: from 1.65 on,
  // Playwright sends emulation.setMediaFeaturesOverride, which Firefox 153 lacks. So dark mode is a preference here.
  firefox: {
    executablePath: process.env.TOXSPAN_FIREFOX,
    channel: 'moz-firefox',
    firefoxUserPrefs: { 'widget.gtk.overlay-scrollbars.enabled': false, 'ui.systemUsesDarkTheme': 1 },
  },
};

/** A headless browser that the caller closes, for `beforeAll`. */
export function startBrowser(name = 'chromium', options = {}) {
  return { chromium, firefox }[name].launch({ ...BROWSERS[name], ...options });
}

/** Skips the test when there is no such browser. */
export function needBrowser(context, name = 'chromium') {
  const present = BROWSERS[name].executablePath !== undefined;
  if (name === 'firefox') context.skip(!present, 'needs the path of Firefox in TOXSPAN_FIREFOX');
  need(context, 'browser', present, 'needs chromium on PATH, or its path in TOXSPAN_BROWSER');
}

/** A headless browser that is closed when the test ends. Skips the test when there is none. */
export async function launchBrowser(context) {
  needBrowser(context);
  const browser = await startBrowser();
  onTestFinished(() => browser.close());
  return browser;
}
