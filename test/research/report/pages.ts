// Opens pages in one shared Chromium, and records what they request and what goes wrong in them.
import { afterAll, expect, onTestFinished } from 'vitest';
import { needBrowser, startBrowser } from '../../support/browser.js';

/** Call it once, at the top of a test file. A test fails if its page logs an error, such as a breach of its policy. */
export function pageOpener() {
  let browser: ReturnType<typeof startBrowser> | undefined;
  afterAll(async () => (await browser)?.close());
  return async (context, url: string, options = {}) => {
    needBrowser(context);
    browser ??= startBrowser();
    const page = await (await browser).newPage(options);
    const requests: string[] = [];
    const errors: string[] = [];
    page.on('request', (request) => requests.push(request.url()));
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return { page, requests, errors };
  };
}

export const PHONE = { viewport: { width: 320, height: 640 }, colorScheme: 'dark' };

/** No sideways scrolling, and a dark page. */
export async function expectFitsPhone(page) {
  const { width, colour } = await page.evaluate(() => ({
    width: document.documentElement.scrollWidth,
    colour: getComputedStyle(document.documentElement).backgroundColor,
  }));
  expect(width).toBe(PHONE.viewport.width);
  expect(Math.max(...colour.match(/\d+/g).map(Number))).toBeLessThan(64);
}
