// Runs tests of pages in each browser, and records what the pages request and what goes wrong in them.
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { BROWSERS, needBrowser, startBrowser } from '../../support/browser.js';

/**
 * Calls `define` for each browser, with a `test` whose body gets a function that opens a page. A test fails if its page
 * logs an error, such as a breach of its policy. `test.once` runs in Chromium alone, for what no browser can do differently.
 */
export function inEachBrowser(define: (test) => void) {
  describe.each(Object.keys(BROWSERS))('in %s', (name) => {
    let browser: ReturnType<typeof startBrowser> | undefined;
    afterAll(async () => (await browser)?.close());
    async function open(url: string, options = {}) {
      browser ??= startBrowser(name);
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
