import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { LosslessNumber } from 'lossless-json';
import { expect } from 'vitest';
import { renderPage } from '../../../src/moderation/review/html.js';
import { collect } from '../../datasets/files.js';
import { expectFitsPhone, inEachBrowser, PHONE } from '../../research/report/pages.js';
import { scratchFolder } from '../../support/environment.js';

async function write(rows) {
  const path = join(scratchFolder(), 'marked.html');
  writeFileSync(path, (await collect(renderPage(rows))).join(''));
  return pathToFileURL(path).href;
}

const at = (start, end, label?, score?) => ({ start, end, label, score });

inEachBrowser((test) => {
  test('a moderator gets the count, the worst first, ids and labels as text, and can hide clean rows', async (open) => {
    const rows = Array.from({ length: 2000 }, (_, row) => ({ text: 'Fine.', spans: [], fields: { ID: `c${row}` } }));
    Object.assign(rows[7], { text: 'a silly plan', spans: [at(2, 7, 'other', 0.6)], place: 'in/day.csv, line 9' });
    const fields = { paid: 'no', postId: new LosslessNumber('12345678901234567891'), user_id: null };
    rows[1500] = { text: 'you fool, go', spans: [at(4, 8, 'insult', 0.9)], fields };
    const { page } = await open(await write(rows));
    expect(await page.locator('h2').textContent()).toContain('2 of 2,000 rows flagged');
    const shown = async () => {
      await page.locator('ul').selectText();
      return page.evaluate(() => `${getSelection()}`.replace(/\s+/g, ' ').trim());
    };
    const flagged =
      'postId 12345678901234567891 · #1500 flagged you fool, go fool insult 0.90 ' +
      'ID c7 · #7 · day.csv, line 9 flagged a silly plan silly other 0.60';
    expect(await shown()).toContain(`${flagged} ID c0 · #0 Fine. ID c1 `);
    await page.getByLabel('Hide clean rows').check();
    expect(await shown()).toBe(flagged);
  });

  test('right-to-left text and long ids fit a phone', async (open) => {
    const texts = ['שלום לכולם '.repeat(20), `مرحبا${' '.repeat(300)}يا صديقي`, 'م'.repeat(300)];
    const fields = { id: '7'.repeat(99) };
    const rows = texts.map((text, row) => ({ text, spans: [at(0, text.length, text)], index: 123_456 + row, fields }));
    await expectFitsPhone((await open(await write(rows), PHONE)).page);
  });

  test('markup stays text, wherever it stands, and the page loads nothing', async (open) => {
    const markup = '"><img src=x.png>&amp;';
    const row = { text: markup, spans: [at(0, 4, markup)], fields: { [`${markup} id`]: markup }, place: markup };
    const { page, requests } = await open(await write([row]));
    expect(await page.locator('.text, .id, .span small').allTextContents()).toEqual([markup, markup, markup]);
    expect(await page.locator('img, script').count()).toBe(0);
    expect(requests.filter((url) => url !== page.url())).toEqual([]);
  });
});
