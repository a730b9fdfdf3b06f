// Runs tests of pages in each browser, and records what the pages request and what goes wrong in them.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { BROWSERS, needBrowser, startBrowser } from './browser.js';

/**
 * Calls `define` for each browser, with a `test` whose body gets a function that opens a page. A test fails if its page
 * logs an error, such as a breach of its policy. `test.once` runs in Chromium alone, for what no browser can do differently.
 */
export function inEachBrowser(define: (test) => void) {
  describe.each(Object.keys(BROWSERS))('in %s', (name) => {
    let browser: ReturnType<typeof startBrowser> | undefined;
    let downloadsPath: string;
    afterAll(async () => {
      await (await browser)?.close();
      if (downloadsPath) rmSync(downloadsPath, { recursive: true, force: true });
    });
    /** The lines of the file that `press` downloads. Playwright hears of no download in Firefox, so the folder is watched. */
    async function downloaded(press) {
      const before = readdirSync(downloadsPath);
      await press();
      const texts = () =>
        readdirSync(downloadsPath)
          .filter((file) => !before.includes(file) && !/\.(part|crdownload)$/.test(file))
          .map((file) => readFileSync(join(downloadsPath, file), 'utf8'));
      await expect.poll(texts).toEqual([expect.stringMatching(/\n$/)]);
      return texts()[0].split('\n').slice(0, -1);
    }
    // In Firefox, Playwright's taps make no clicks.
    const touch = (locator) => (name === 'firefox' ? locator.click() : locator.tap());
    async function open(url: string, options = {}) {
      downloadsPath ??= mkdtempSync(join(tmpdir(), 'toxspan-'));
      browser ??= startBrowser(name, { downloadsPath });
      const page = await (await browser).newPage(options);
      const requests: string[] = [];
      const errors: string[] = [];
      page.on('request', (request) => requests.push(request.url()));
      page.on('pageerror', (error) => errors.push(error.message));
      page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
      onTestFinished(async () => {
        await page.close();
        // Firefox asks for an icon by itself, and the page's policy refuses it.
        expect(errors.filter((error) => !error.includes('/favicon.ico'))).toEqual([]);
      });
      await page.goto(url);
      return { page, requests, errors, downloaded, touch };
    }
    const pageTest = (title, body) =>
      test(title, (context) => {
        needBrowser(context, name);
        return body(open);
      });
    pageTest.once = name === 'chromium' ? pageTest : () => {};
    define(pageTest);
  });
}

export const PHONE = { viewport: { width: 320, height: 640 }, colorScheme: 'dark' };

/** No sideways scrolling, and a dark page. */
export async function expectFitsPhone(page) {
  const { spill, colour } = await page.evaluate(() => ({
    spill: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    colour: getComputedStyle(document.documentElement).backgroundColor,
  }));
  expect([await page.evaluate(() => innerWidth), spill]).toEqual([PHONE.viewport.width, 0]);
  expect(Math.max(...colour.match(/\d+/g).map(Number))).toBeLessThan(64);
}

/** A page to leave for. It must be on the same server as the page, since Back keeps none from a disk in memory. */
export const AWAY = { 'away.html': Buffer.from('<!doctype html><title>Away</title><link rel="icon" href="data:,">') };

/** Leaves the page, and presses Back. It is then either the one that the browser kept in memory, or loaded anew. */
export async function leaveAndReturn(page, cached: boolean, meanwhile = async () => {}) {
  await page.evaluate((keep) => {
    globalThis.kept = true;
    if (!keep) addEventListener('unload', () => {});
  }, cached);
  const address = page.url();
  await page.goto(new URL('away.html', address).href);
  await meanwhile();
  // Playwright's own goBack waits for a load that a kept page never has.
  await page.evaluate(() => void setTimeout(() => history.back()));
  const state = () => page.evaluate(() => [location.href, document.readyState, globalThis.kept === true]);
  await expect.poll(state).toEqual([address, 'complete', cached]);
}
