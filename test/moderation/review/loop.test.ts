// The moderation guide's loop: review a file on the page, save the decisions, and learn from them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { toxspan } from '../../cli/run.js';
import { launchBrowser } from '../../support/browser.js';
import { scratchFolder } from '../../support/environment.js';

const COUNT = 2000;
const THINGS = 'map,guide,patch,recipe,photo,chart,route,poem,song,list'.split(',');
const WHEN = ['today', 'yesterday', 'this morning', 'on Monday', 'last week'];
const WHERE = ['here', 'at home', 'in the forum', 'at work', 'in town'];

/** This site removes insults and threats, and its own word for a cheat, which no detector knows. It lets swearing stay. */
const KINDS = [
  ['removed', (thing) => `You are an idiot, and so is your ${thing}`],
  ['removed', (thing) => `Only a wibbler would post this ${thing}`],
  ['kept', (thing) => `Holy shit, what a good ${thing}`],
  ...['Thanks for', 'I have saved', 'We talked about', 'Where can I find', 'My sister likes'].map((start) => [
    'kept',
    (thing) => `${start} the ${thing}`,
  ]),
];

const comments = Array.from({ length: COUNT }, (_, row) => {
  const [decision, write] = KINDS[row % KINDS.length];
  const turn = Math.floor(row / KINDS.length);
  const text = `${write(THINGS[turn % 10])} ${WHERE[Math.floor(turn / 10) % 5]} ${WHEN[Math.floor(turn / 50)]}.`;
  return { id: `c${row}`, row, text, decision };
});
Object.assign(comments[1234], { text: 'I will kill you.', decision: 'removed' });

test('a moderator reviews 2,000 comments by keyboard, and tune and train-detector take the saved file', async (context) => {
  const browser = await launchBrowser(context);
  const cwd = scratchFolder();
  const run = async (line) => {
    const result = await toxspan(line.split(' '), { cwd });
    expect(result).toMatchObject({ code: 0 });
    return result;
  };
  writeFileSync(join(cwd, 'comments.csv'), `id,text\n${comments.map(({ id, text }) => `${id},"${text}"\n`).join('')}`);
  await run('detect --input comments.csv --output review.html');

  const page = await browser.newPage({ viewport: { width: 600, height: 400 } });
  await page.goto(pathToFileURL(join(cwd, 'review.html')).href);
  const order = (await page.locator('.id').allTextContents()).map((id) => comments[Number(id.slice(1))]);
  expect(order[0].id).toBe('c1234');
  const keys = order.map(({ decision }) => decision[0]).join('');
  // Playwright's keyboard would wait for the page to be drawn after each key.
  const devTools = await page.context().newCDPSession(page);
  const type = (letters) =>
    Promise.all(
      [...letters].flatMap((key) =>
        ['keyDown', 'keyUp'].map((type) => devTools.send('Input.dispatchKeyEvent', { type, key })),
      ),
    );
  // A slip is undone, and the page is reloaded half way.
  await type(`ku${keys.slice(0, COUNT / 2)}`);
  await page.reload();
  expect(await page.locator('#left').textContent()).toBe('1,000 left');
  await type(keys.slice(COUNT / 2));
  expect(await page.locator('#left').textContent()).toBe('0 left');
  const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('s')]);
  await download.saveAs(join(cwd, download.suggestedFilename()));
  expect(readFileSync(join(cwd, 'decisions.jsonl'), 'utf8')).toBe(
    comments.map((row) => `${JSON.stringify(row)}\n`).join(''),
  );

  const learned = await Promise.all([
    run('tune decisions.jsonl --output policy.json'),
    run('train-detector --init fast --train decisions.jsonl --out ours'),
  ]);
  for (const { stderr } of learned) expect(stderr).toMatch(/Read 1,?499 kept and 501 removed/);
  const flags = async (options) => {
    const args = ['detect', ...options, '--format', 'jsonl', ...KINDS.slice(0, 4).map(([, write]) => write('plan'))];
    return (await toxspan(args, { cwd })).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).flagged);
  };
  const [tuned, trained] = await Promise.all([flags(['--policy', 'policy.json']), flags(['--model', 'ours'])]);
  // A policy only moves levels, so it need not learn the site's word.
  expect(tuned).toEqual([true, expect.any(Boolean), false, false]);
  expect(trained).toEqual([true, true, false, false]);
});
