// Takes docs/playground.png: npm run generate && npx tsx scripts/screenshot.ts
import { fileURLToPath } from 'node:url';
import { playgroundFiles } from '../src/moderation/playground/files.js';
import { serve } from '../src/moderation/playground/server.js';
import { startBrowser } from '../test/support/browser.js';

const browser = await startBrowser();
const { server, url } = await serve(playgroundFiles(), 0);
try {
  const page = await browser.newPage({ viewport: { width: 1000, height: 600 }, deviceScaleFactor: 1.5 });
  await page.goto(url);
  await page.locator('#span-rows tr').first().waitFor();
  // A window as tall as the page has no scrollbar.
  await page.setViewportSize({ width: 1000, height: await page.evaluate(() => document.documentElement.scrollHeight) });
  await page.screenshot({ path: fileURLToPath(new URL('../docs/playground.png', import.meta.url)) });
} finally {
  await browser.close();
  server.close();
}
