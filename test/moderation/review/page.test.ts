import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../../../src/moderation/playground/server.js';
import { renderPage } from '../../../src/moderation/review/page.js';
import { collect } from '../../datasets/files.js';
import { given } from '../../detector/given.js';
import { scratchFolder } from '../../support/environment.js';
import { AWAY, expectFitsPhone, inEachBrowser, leaveAndReturn, PHONE } from '../../support/pages.js';

const { analyze } = given();

/** A row for each text, with the id c0, c1 and so on. */
const judged = (texts, options?) =>
  texts.map((text, index) => {
    const verdict = analyze(text, options);
    return { text, index, spans: verdict.spans, verdict, fields: { id: `c${index}` } };
  });

const render = async (rows, options?) => (await collect(renderPage(rows, options))).join('');

async function write(rows, options?, folder = scratchFolder()) {
  writeFileSync(join(folder, 'review.html'), await render(rows, options));
  return pathToFileURL(join(folder, 'review.html')).href;
}

const at = (start, end, label?, score?) => ({ start, end, label, score });
const outline = (page) =>
  page
    .split('<body>')[1]
    .split('<script>')[0]
    .match(/(?<=<h2>)[^<]*(?= <)|(?<!&)#\d+/g);

test('the worst harm comes first, then what was not judged, then the rest', async () => {
  const worstFirst = [
    ...['a kettle', 'smite', 'see you tonight', 'fool', 'daft', 'a teapot', 'whatever', 'darn'],
    ...['привет', 'fine https://example.com/a', 'silly', 'fine @carol'],
  ];
  const rows = judged(worstFirst.toReversed(), { block: ['teapot', { text: 'kettle', label: 'threat' }] });
  expect(outline(await render(rows))).toEqual([
    '8 of 12 rows flagged, 2 more not judged',
    ...rows.map(({ index }) => `#${index}`).reverse(),
  ]);
  expect(outline(await render([]))).toEqual(['0 of 0 rows flagged']);
});

test.each([
  { rows: 3, characters: 1e9 },
  { rows: 99, characters: 6000 },
])("a model's spans are ranked by score, in parts past %j", async (part) => {
  const rows = [[], [at(0, 1, 'PER', 0.6)], [at(0, 1, 'LOC', 0.9)], []].map((spans, index) => ({
    text: 'a'.repeat(1000),
    spans,
    index,
  }));
  expect(outline(await render(rows, { part }))).toEqual([
    ...['2 of 3 rows flagged, from #0 to #2', '#2', '#1', '#0'],
    ...['0 of 1 row flagged, from #3 to #3', '#3'],
  ]);
});

test('skipped rows are counted and named', async () => {
  const page = await render(judged(['fine']), { skipped: { count: 1003, messages: ['in.csv, line 7: <bad>'] } });
  expect(page).toMatch(/1,003 rows skipped as invalid.*in\.csv, line 7: &lt;bad&gt;.*the other 1,002 rows/s);
});

/** The count, and each row's decision from the top, as k, r or a dot. The current row's is in brackets. */
const stateOf = (page) =>
  page.evaluate(() => {
    const each = Array.from(document.querySelectorAll('.rows > li'), (card) => {
      const letter = card.querySelector('[aria-pressed=true]')?.value[0] ?? '.';
      return card.matches('.current') ? `[${letter}]` : letter;
    });
    return `${document.getElementById('left').textContent}: ${each.join('')}`;
  });

const TEXTS = ['fine', 'fool', 'привет', 'smite', 'fine'];

inEachBrowser((test) => {
  test('keys keep, remove, move and undo, and the decisions outlast a reload', async (open) => {
    const { page } = await open(await write(judged(TEXTS)));
    const after = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return stateOf(page);
    };
    expect(await after()).toBe('5 left: [.]....');
    expect(await after('r', 'K')).toBe('3 left: rk[.]..');
    expect(await after('ArrowUp', 'r')).toBe('3 left: rr[.]..');
    expect(await after('u')).toBe('3 left: r[k]...');
    expect(await after('ArrowDown', 'ArrowDown', 'k', 'k')).toBe('1 left: rk[.]kk');
    expect(await after('Alt+k', 'Control+Alt+r')).toBe('1 left: rk[.]kk');
    await page.reload();
    expect(await after()).toBe('1 left: rk[.]kk');
    expect(await after('Control+z')).toBe('2 left: rk.k[.]');

    // A key that is held down counts once.
    for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down('k');
    await page.keyboard.up('k');
    expect(await after()).toBe('1 left: rk[.]kk');
    expect(await after('r', 'r')).toBe('0 left: rkrkk');
    expect(await page.getByRole('status').textContent()).toBe('Removed c2. No more are left: save your decisions.');
    page.once('dialog', (dialog) => dialog.accept());
    await page.getByRole('button', { name: 'Start again' }).click();
    await page.reload();
    expect(await after()).toBe('5 left: [.]....');
  });

  test("the file has the decided rows, with each one's exact ids and text, and nothing is sent", async (open) => {
    const texts = ['fine', '=fool "a"\r\n\u202e\x7f\ud83d</script>', 'smite', 'fine'];
    const rows = judged(texts);
    rows[1].fields = { postId: 12345678901234567891n, paid: 'no', row: 'A' };
    const { page, requests, downloaded } = await open(await write(rows, { idColumn: 'row' }));
    await page.keyboard.type('rrk');
    const lines = await downloaded(() => page.keyboard.press('s'));
    expect(lines[1]).toContain('"postId":12345678901234567891,');
    expect(lines.map((line) => JSON.parse(line))).toEqual([
      { id: 'c0', row: 0, text: 'fine', decision: 'kept' },
      { row_2: 'A', postId: expect.any(Number), row: 1, text: texts[1], decision: 'removed' },
      { id: 'c2', row: 2, text: 'smite', decision: 'removed' },
    ]);
    expect(requests.filter((url) => url !== page.url() && !url.startsWith('blob:'))).toEqual([]);
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toMatch(/smite|fool/);
  });

  test('on a phone, buttons decide, and hiding the clean rows leaves the unjudged in sight', async (open) => {
    const { page, downloaded, touch } = await open(await write(judged(TEXTS)), { ...PHONE, hasTouch: true });
    const press = (name, row = 0) => touch(page.getByRole('button', { name }).nth(row));
    await page.getByLabel('Hide clean rows').check();
    expect(await page.locator('.text:visible').allTextContents()).toEqual(['smite', 'fool', 'привет']);
    await press('Keep', 1);
    await press('Remove', 2);
    expect(await stateOf(page)).toBe('3 left: [.]kr..');
    await press('Undo');
    await press('Remove', 0);
    expect([await stateOf(page), await page.locator('#urgent').textContent()]).toEqual([
      '3 left: rk[.]..',
      '1 flagged or not judged',
    ]);
    expect(`${await downloaded(() => press('Save decisions'))}`.match(/kept|removed/g)).toEqual(['kept', 'removed']);
    await expectFitsPhone(page);
  });

  test('Back, with and without its cache, shows what was decided meanwhile', async (open) => {
    const { server, url } = await serve({ 'index.html': Buffer.from(await render(judged(TEXTS))), ...AWAY }, 0);
    onTestFinished(() => void server.close());
    const { page } = await open(url);
    await page.keyboard.type('rr');
    await leaveAndReturn(page, true, () => page.evaluate(() => localStorage.clear()));
    await expect.poll(() => stateOf(page)).toBe('5 left: ..[.]..');
    await page.keyboard.type('k');
    await leaveAndReturn(page, false);
    await expect.poll(() => stateOf(page)).toBe('4 left: [.].k..');
  });

  test.once('a decision follows its comment to a later page and to another tab, and reaches no other', async (open) => {
    const folder = scratchFolder();
    const { page } = await open(await write(judged(['smite', 'fool']), {}, folder));
    await page.keyboard.type('rk');
    const [other] = await Promise.all([
      page.waitForEvent('popup'),
      page.evaluate(() => void window.open(location.href)),
    ]);
    await expect.poll(() => stateOf(other)).toBe('0 left: rk');
    await other.keyboard.press('u');
    await expect.poll(() => stateOf(page)).toBe('1 left: r[.]');
    await page.keyboard.type('k');
    await write(judged(['smite you', 'fool', 'fool']), {}, folder);
    await page.reload();
    expect(await stateOf(page)).toBe('2 left: [.]k.');
  });

  test('a key brings back a comment that is out of sight, and a far one is reached at once', async (open) => {
    const { page } = await open(await write(judged(Array(200).fill('fine'))));
    await page.evaluate(() => scrollTo(0, 3000));
    await page.keyboard.type('r');
    expect(await stateOf(page)).toMatch(/^200 left/);
    await page.keyboard.type('r');
    expect(await stateOf(page)).toMatch(/^199 left: r\[/);
    await page.evaluate(() => {
      for (const { dataset } of Array.from(document.querySelectorAll('.rows > li')).slice(1, 160))
        localStorage.setItem(`toxspan:${dataset.key}`, 'kept 1');
    });
    await page.reload();
    const top = () => page.locator('.current').evaluate((card) => Math.round(card.getBoundingClientRect().top));
    await expect.poll(top).toBe(144);
    await page.keyboard.type('r');
    expect([await stateOf(page), await top()]).toEqual([expect.stringMatching(/^39 left: rk+r\[/), 144]);
  });

  test.once('where the browser has no room, the page says so, and still saves', async (open) => {
    const { page, downloaded } = await open(await write(judged(TEXTS)));
    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException('full', 'QuotaExceededError');
      };
    });
    expect(await page.getByRole('alert').count()).toBe(0);
    await page.keyboard.type('rk');
    expect(await page.getByRole('alert').textContent()).toContain('Save them before you leave');
    expect(await downloaded(() => page.keyboard.press('Control+s'))).toHaveLength(2);
  });

  test.once('markup is shown as a visitor reads it', async (open) => {
    const source = '<p>you <b>fo</b>ol &amp;\t me</p><p>bye</p><!--hush-->';
    const { page } = await open(await write(judged([source], { markup: 'html' }), { markup: 'html' }));
    expect(await page.locator('.text, mark, .span bdi').allTextContents()).toEqual([
      'you fool & me\nbye',
      'fool',
      'fool',
      expect.stringContaining('hush'),
    ]);
  });

  test.once('right-to-left text and long ids fit a phone', async (open) => {
    const texts = ['שלום לכולם '.repeat(20), `مرحبا${' '.repeat(300)}يا صديقي`, 'م'.repeat(300)];
    const fields = { id: '7'.repeat(99) };
    const rows = texts.map((text, row) => ({ text, spans: [at(0, text.length, text)], index: 123_456 + row, fields }));
    const { page } = await open(await write(rows), PHONE);
    await page.getByRole('button', { name: 'Keep' }).first().click();
    await expectFitsPhone(page);
  });

  test.once('markup stays text, wherever it stands', async (open) => {
    const markup = '"><img src=x.png>&amp;';
    const row = {
      text: markup,
      index: 0,
      spans: [at(0, 4, markup)],
      fields: { [`${markup} id`]: markup },
      place: markup,
    };
    const { page } = await open(await write([row]));
    expect(await page.locator('.text, .id, .span small').allTextContents()).toEqual([markup, markup, markup]);
    expect(await page.locator('img').count()).toBe(0);
  });
});
