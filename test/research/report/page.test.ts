import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { pairedBootstrap } from '../../../src/metrics/index.js';
import { serve } from '../../../src/moderation/playground/server.js';
import { renderReport } from '../../../src/research/report/page.js';
import { scoreSystem } from '../../../src/research/report/systems.js';
import { curveFromScores } from '../../../src/research/report/threshold.js';
import { scratchFolder } from '../../support/environment.js';
import { AWAY, expectFitsPhone, inEachBrowser, leaveAndReturn, PHONE } from '../../support/pages.js';

function writeReport(gold, predictions, name = 'gold.csv') {
  const systems = predictions.map((predicted) => ({
    ...scoreSystem(name, gold, predicted),
    curve: curveFromScores(gold, predicted),
  }));
  const bootstrap = predictions[1] && pairedBootstrap(gold, ...predictions);
  const logs = [{ name, epochs: [{ epoch: 1, loss: 2, dev: { f1: 0.5 }, best: true }] }];
  const path = join(scratchFolder(), 'report.html');
  writeFileSync(path, [...renderReport({ name, gold, systems, metric: 'f1', bootstrap, logs })].join(''));
  return pathToFileURL(path).href;
}

const at = (start, end, label?) => ({ start, end, label, score: 0.9 });
const rows = async (page) => (await page.locator('#list h3').allTextContents()).map((text) => text.trim());

const gold = [
  { text: 'you fool', spans: [at(4, 8, 'insult')] },
  { text: '🙂 big Fool, silly hat', spans: [at(3, 11, 'insult')] },
  { text: 'a clown', spans: [at(2, 7, 'insult')] },
  { text: 'you twit', spans: [at(4, 8, 'insult')] },
];
const first = [[at(4, 8, 'insult')], [at(7, 11, 'insult'), at(13, 18, 'insult')], [], [at(4, 8, 'threat')]];

inEachBrowser((test) => {
  test('posts come worst first, marked against the gold, and can be searched and filtered', async (open) => {
    const { page } = await open(writeReport(gold, [first]));
    expect(await rows(page)).toEqual(['#2', '#1', '#3', '#0']);
    expect(await page.locator('#threshold').textContent()).toMatch(/Best on this data.*picked on these very posts/s);
    const marks = await page
      .locator('#list li:nth-child(2) mark')
      .evaluateAll((all) => all.map((mark) => `${mark.title}: ${mark.textContent}`));
    expect(marks).toEqual(['missed: big ', 'found: Fool', 'wrongly flagged: silly']);

    for (const [query, found] of Object.entries({ ' FOOL': ['#1', '#0'], insult: [], '#2': ['#2'], '(': [] })) {
      await page.getByLabel('Search').fill(query);
      expect(await rows(page)).toEqual(found);
    }
    await page.getByRole('button', { name: 'silly' }).press('Enter');
    expect(await rows(page)).toEqual(['#1']);
    await page.getByLabel('Show').selectOption('With any error');
    expect(await rows(page)).toEqual(['#2', '#1', '#3']);
    await page.getByLabel('Show').selectOption('With missed text');
    expect(await rows(page)).toEqual(['#2', '#1']);
  });

  test.once('two systems are compared post by post, and fit a phone', async (open) => {
    const second = [[], first[1], gold[2].spans, first[3]];
    const { page } = await open(writeReport(gold, [first, second], 'long'.repeat(30)), PHONE);
    expect(await page.locator('#scores').textContent()).toContain('Neither is clearly ahead');
    await page.getByLabel('Show').selectOption('Where A and B differ');
    await page.getByLabel('Order').selectOption('A furthest ahead');
    expect(await rows(page)).toEqual(['#0', '#2']);
    expect(await page.locator('#list li:first-child .f1').allTextContents()).toEqual(['A F1 1.0000', 'B F1 0.0000']);
    await expectFitsPhone(page);
  });

  test.once('markup stays text, wherever it stands, and the page loads nothing', async (open) => {
    const markup = '</script></title><!--"><img src=x.png><script>document.title=1</script>&amp;';
    const post = { text: `${markup}\u202e`, spans: [at(0, markup.length, markup)], place: markup };
    const url = writeReport([{ ...post, tokens: [{ text: markup, start: 0, end: markup.length }] }], [[[]]], markup);
    const { page, requests } = await open(url);
    expect(await page.title()).toBe(`toxspan report: ${markup}`);
    expect(await page.locator('.text').textContent()).toBe(`${markup}\\u202e`);
    expect(await page.locator('.word').textContent()).toBe(markup);
    expect(await page.locator('img').count()).toBe(0);
    expect(requests.filter((request) => request !== url)).toEqual([]);
  });

  test.once('of many posts only a page is laid out, and a long one when it is opened', async (open) => {
    const many = Array.from({ length: 20_000 }, (_, row) => ({ text: `post ${row}.`, spans: [] }));
    many[19_999].text += ' and so on'.repeat(1000);
    const { page } = await open(writeReport(many, [many.map(() => [])]));
    await page.getByRole('button', { name: 'Next' }).press('Enter');
    expect(await page.locator(':focus').textContent()).toBe('26–50 of 20,000 posts');
    expect(await rows(page)).toEqual(Array.from({ length: 25 }, (_, row) => `#${25 + row}`));
    await page.getByLabel('Search').fill('post 19999.');
    expect(await page.locator('.text').count()).toBe(0);
    await page.getByText('A long post').click();
    expect(await page.locator('.text').textContent()).toBe(many[19_999].text);
  });

  test.once('a wrong label is an error of its own kind, and a difference between two systems', async (open) => {
    const second = [first[0], [at(7, 11, 'threat'), first[1][1]], [], [at(4, 8, 'profanity')]];
    const { page } = await open(writeReport(gold, [first, second]));
    await page.getByLabel('Show').selectOption('With a wrong label');
    expect(await rows(page)).toEqual(['#1', '#3']);
    const looks = (all) => all.map((mark) => [mark.title, getComputedStyle(mark).backgroundColor]);
    const [found, mislabelled] = await page.locator('#list mark', { hasText: 'Fool' }).evaluateAll(looks);
    expect([found[0], mislabelled[0]]).toEqual(['found', 'wrong label']);
    expect(mislabelled[1]).not.toBe(found[1]);
    await page.getByLabel('Show').selectOption('Where A and B differ');
    expect(await rows(page)).toEqual(['#1', '#3']);
    await page.locator('#label').selectOption('profanity');
    expect(await rows(page)).toEqual(['#3']);
  });

  test.once('the search, the filters and the page outlast a reload', async (open) => {
    const many = Array.from({ length: 30 }, () => gold).flat();
    const { page } = await open(writeReport(many, [many.map((_, row) => first[row % 4])]));
    await page.getByRole('button', { name: 'silly' }).click();
    await page.getByLabel('Search').fill('hat');
    await page.locator('#label').selectOption('insult');
    await page.getByLabel('Order').selectOption('As in the file');
    await page.getByRole('button', { name: 'Next' }).click();
    await page.getByRole('link', { name: 'Scores' }).click();
    await page.waitForFunction(() => location.hash && history.state);
    await page.reload();
    const values = await page
      .locator('.controls :is(input, select)')
      .evaluateAll((all) => all.map(({ value }) => value));
    expect(values).toEqual(['hat', '“silly” wrongly flagged', 'insult', 'As in the file']);
    expect(await rows(page)).toEqual(['#101', '#105', '#109', '#113', '#117']);
  });

  test.once('a search takes either kind of quote, or an id', async (open) => {
    const posts = ["I don't", 'I don’t', 'a “well–made” hat'].map((text, row) => ({
      text,
      spans: [],
      ids: [['key', `C${row}7`]],
    }));
    const { page } = await open(writeReport(posts, [posts.map(() => [])]));
    for (const [query, found] of Object.entries({ 'don’t': [0, 1], "don't": [0, 1], '"well-made"': [2], c17: [1] })) {
      await page.getByLabel('Search').fill(query);
      expect(await rows(page)).toEqual(found.map((row) => `#${row} key C${row}7 ·`));
    }
  });

  test('Back leads from a word to the list of words, and from another page to the posts', async (open) => {
    const html = readFileSync(new URL(writeReport(gold, [first])));
    const { server, url } = await serve({ 'index.html': html, ...AWAY }, 0);
    onTestFinished(() => void server.close());
    const { page } = await open(url, { viewport: { width: 900, height: 500 } });
    const word = page.getByRole('button', { name: 'silly' });
    const inSight = () =>
      word.evaluate((it) => it.getBoundingClientRect().top > 0 && it.getBoundingClientRect().bottom < innerHeight);
    await word.click();
    expect([await rows(page), await inSight()]).toEqual([['#1'], false]);
    await page.evaluate(() => history.back());
    await expect.poll(async () => [await rows(page), await inSight()]).toEqual([['#2', '#1', '#3', '#0'], true]);

    await word.click();
    for (const cached of [true, false]) {
      await leaveAndReturn(page, cached);
      const state = () =>
        page.evaluate(() => [document.getElementById('show').value, document.getElementById('count').textContent]);
      await expect.poll(state).toEqual(['“silly” wrongly flagged', '1–1 of 1 post']);
    }
  });

  test('right-to-left text fits a phone', async (open) => {
    const texts = ['שלום לכולם '.repeat(20), `مرحبا${' '.repeat(300)}يا صديقي`, `hello\n${'م'.repeat(300)}`];
    const posts = texts.map((text) => ({ text, spans: [at(0, text.length - 2, 'עלבון'.repeat(20))] }));
    const { page } = await open(writeReport(posts, [posts.map(() => [at(1, 9, 'x')])]), PHONE);
    await expectFitsPhone(page);
    const outside = (all) => all.filter((mark) => mark.getBoundingClientRect().left < 0).length;
    expect(await page.locator('#list mark').evaluateAll(outside)).toBe(0);
  });
});
