import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { playgroundFiles } from '../../../src/cli/playground/files.js';
import { serve } from '../../../src/cli/playground/server.js';
import { writeFolderAtomic } from '../../../src/common/atomic.js';
import { analyze, detect } from '../../../src/detect.js';
import { describeFinding } from '../../../src/spans/segments.js';
import { expectFitsPhone, PHONE, pageOpener } from '../../research/report/pages.js';
import { scratchFolder } from '../../support/environment.js';

const open = pageOpener();
const files = playgroundFiles();
const { server, url } = await serve(files, 0);
afterAll(() => void server.close());

const marks = (page) =>
  page.locator('#marks mark').evaluateAll((all) => all.map((mark) => [mark.textContent, mark.dataset.finding]));
const expected = (text, options?) =>
  detect(text, options).map((span) => [text.slice(span.start, span.end), describeFinding(span)]);

test("by keyboard alone, it shows the library's spans, tags and probabilities", async (context) => {
  const { page } = await open(context, url);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const tabTo = async (id) => {
    for (let tabs = 0; tabs < 10 && !(await page.locator(`#${id}:focus`).count()); tabs++) await press('Tab');
  };
  const text = '🙂 <b>Hi</b>, you idiot';
  await press('Tab', 'ControlOrMeta+A');
  await page.keyboard.type(text);
  expect(await marks(page)).toEqual(expected(text));
  const { words, spans } = analyze(text);
  const { start, end, label = '–', score } = spans.at(-1);
  const row = page.locator('#span-rows tr:last-child > *');
  expect(await row.allTextContents()).toEqual([text.slice(start, end), label, score.toFixed(2), `${start}–${end}`]);
  expect(await page.locator('#tokens bdi').allTextContents()).toEqual(words.map((word) => word.text));
  const tagOf = (word) => {
    const around = spans.find((span) => span.start < word.end && word.start < span.end);
    return around ? (around.start < word.start ? 'I' : 'B') : 'O';
  };
  expect(await page.locator('#tokens small').allTextContents()).toEqual(
    words.map((word) => `${tagOf(word)} ${word.score.toFixed(2)}`),
  );

  await tabTo('threshold');
  for (const [key, threshold] of Object.entries({ Home: 0.01, End: 0.99 })) {
    await press(key);
    expect(await marks(page)).toEqual(expected(text, { threshold }));
    expect(await page.locator('#code').textContent()).toContain(`detect(text, { threshold: ${threshold} })`);
  }
  await press('Shift+Tab', 'Enter');
  await tabTo('assume');
  await press('Space');
  expect(await marks(page)).toEqual(expected(text, { assumeToxic: true }));
  expect(await page.locator('#code').textContent()).toContain('detect(text, { assumeToxic: true })');
});

test('no text leaves the page, and none is stored', async (context) => {
  const { page, requests, errors } = await open(context, url);
  await page.getByRole('textbox').fill('a secret, you idiot');
  expect(await marks(page)).toEqual(expected('a secret, you idiot'));
  for (const button of await page.getByRole('button').all()) await button.click();
  expect(requests.sort()).toEqual(
    Object.keys(files)
      .map((name) => url + name.replace('index.html', ''))
      .sort(),
  );
  const kept = () => [location.href, document.cookie, localStorage.length, sessionStorage.length];
  expect(await page.evaluate(kept)).toEqual([url, '', 0, 0]);
  expect(await page.getByRole('textbox').evaluate((box) => box.spellcheck)).toBe(false);

  // The policy refuses even the page's own server.
  expect(errors).toEqual([]);
  await expect(page.evaluate((own) => fetch(own), url)).rejects.toThrow('Failed to fetch');
  await expect.poll(() => errors.join()).toContain('Content Security Policy');
  page.removeAllListeners('console');
  errors.length = 0;
});

test('from any folder, on a phone, the marks wrap as the text does', async (context) => {
  const folder = join(scratchFolder(), 'some/where');
  await writeFolderAtomic(folder, files);
  const { page } = await open(context, pathToFileURL(join(folder, 'index.html')).href, PHONE);
  const text = `${'You are a stupid idiot.  '.repeat(12)}\n\t${'w'.repeat(200)}\nשלום idiot\n\n`;
  await page.getByRole('textbox').fill(text);
  expect(await marks(page)).toEqual(expected(text));
  const [needed, given] = await page.getByRole('textbox').evaluate((box) => {
    const height = box.clientHeight;
    box.style.height = '0';
    return [box.scrollHeight, height];
  });
  expect(Math.abs(needed - given)).toBeLessThan(3);
  await expectFitsPhone(page);
});

test('a text past the limit is kept whole, and said to be unchecked', async (context) => {
  const { page } = await open(context, url);
  const text = 'you idiot '.repeat(2001);
  await page.getByRole('textbox').fill(text);
  expect(await page.getByRole('status').textContent()).toContain(
    'Not checked: this page takes up to 20,000 characters',
  );
  expect([await marks(page), await page.getByRole('textbox').inputValue()]).toEqual([[], text]);
  await page.getByRole('textbox').fill('');
  expect(await page.getByRole('status').textContent()).toBe('0 spans found');
});
