// Holds the published figures to the committed predictions.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Example, scoreSpans } from 'toxspan';
import { readDataset, readPredictions } from 'toxspan/node';
import { expect, test } from 'vitest';
import { dataFile, root } from '../../support/environment.js';

const results = join(root, 'bench/results');
const runs = readdirSync(results).filter((name) => name !== 'README.md');
let gold: Example[] | undefined;

const folderOf = (name, seed) => (seed === 1 ? name : `${name}-seed-${seed}`);
const recordOf = (name) => JSON.parse(readFileSync(join(results, name, 'run.json'), 'utf8'));

test.for(runs)('%s scores what its record says', async (name, context) => {
  gold ??= await readDataset(dataFile(context, 'semeval2021/tsd_test.csv'));
  const { f1 } = scoreSpans(gold, await readPredictions(join(results, name, 'test-predictions.txt'), gold));
  expect(recordOf(name).scores.test.f1).toBeCloseTo(f1, 10);
});

/** The mean over a run's seeds, with their deviation if there are several. */
function figure(name, seeds, scoreOf = ({ f1 }) => f1) {
  const scores = seeds.map((seed) => scoreOf(recordOf(folderOf(name, seed)).scores.test));
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  const deviation = Math.hypot(...scores.map((score) => score - mean)) / Math.sqrt(scores.length - 1);
  return mean.toFixed(4) + (scores.length > 1 ? ` ± ${deviation.toFixed(4)}` : '');
}

const page = (name) => readFileSync(join(root, `${name}.md`), 'utf8');
const rowsOf = (text) => [...text.matchAll(/^\|[^`\n]*`([\w-]+)`.*/gm)];
const sections = page('docs/results').split('## Named entities')[0].split(/^### /m);
const seedsOf = (name, row, section) =>
  name.endsWith('-gate')
    ? [1, 2, 3]
    : row.includes('`winners-vote`') || /^The winner's vote/.test(section)
      ? [2, 3, 4]
      : [1];
const shown = sections.flatMap((section) =>
  rowsOf(section).map(([row, name]) => ({ row, name, seeds: seedsOf(name, row, section), section })),
);

test('the headline gives the mean of three seeds, with and without the posts in train', () => {
  const rows = shown.filter(({ section }) => section === sections[0]);
  expect(rows.map(({ name }) => recordOf(`${name}-seed-3`).protocol)).toEqual(['official', 'official', 'extra-data']);
  for (const { row, name, seeds } of rows) {
    expect(row).toContain(figure(name, seeds, ({ unseen }) => unseen.f1));
    expect(page('README')).toContain(figure(name, seeds).split(' ')[0]);
  }
});

test('the tables give the scores of the records, and no other record is kept', () => {
  for (const { row, name, seeds } of shown) expect(row).toContain(figure(name, seeds));
  const folders = shown.flatMap(({ name, seeds }) => seeds.map((seed) => folderOf(name, seed)));
  expect(new Set(folders)).toEqual(new Set(runs));
});

test.for([2, 3, 4])(
  'the vote of seed %i marks what two of its members mark, and spaces between',
  async (seed, context) => {
    gold ??= await readDataset(dataFile(context, 'semeval2021/tsd_test.csv'));
    const read = (name) => readPredictions(join(results, folderOf(name, seed), 'test-predictions.txt'), gold);
    const [vote, ...members] = await Promise.all(
      ['winners-vote', 'albert-base-io', 'roberta-base-bio', 'biaffine'].map(read),
    );
    const covers = (spans, at) => spans.some(({ start, end }) => start <= at && at < end);
    for (const [post, { text }] of gold.entries()) {
      const places = [...text.matchAll(/\S/gu)].map(({ index }) => index);
      const agreed = places.filter((at) => members.filter((member) => covers(member[post], at)).length >= 2);
      expect(places.filter((at) => covers(vote[post], at))).toEqual(agreed);
    }
  },
);
