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

const recordOf = (name) => JSON.parse(readFileSync(join(results, name, 'run.json'), 'utf8'));

test.for(runs)('%s scores what its record says', async (name, context) => {
  gold ??= await readDataset(dataFile(context, 'semeval2021/tsd_test.csv'));
  const { f1 } = scoreSpans(gold, await readPredictions(join(results, name, 'test-predictions.txt'), gold));
  expect(recordOf(name).scores.test.f1).toBeCloseTo(f1, 10);
});

/** The mean over a run's seeds, with their deviation if there are several. */
function figure(name, scoreOf = ({ f1 }) => f1) {
  const seeds = runs.filter((folder) => folder.replace(/-seed-\d+$/, '') === name);
  const scores = seeds.map((folder) => scoreOf(recordOf(folder).scores.test));
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  const deviation = Math.hypot(...scores.map((score) => score - mean)) / Math.sqrt(scores.length - 1);
  return mean.toFixed(4) + (scores.length > 1 ? ` ± ${deviation.toFixed(4)}` : '');
}

const page = (name) => readFileSync(join(root, `${name}.md`), 'utf8');
const rowsOf = (text) => [...text.matchAll(/^\|[^`\n]*`([\w-]+)`.*/gm)];
const [headline, _candidates, ...others] = page('docs/results').split('## Named entities')[0].split(/^### /m);

test('the headline gives the mean of three seeds, with and without the posts in train', () => {
  const rows = rowsOf(headline);
  expect(rows.map(([, name]) => recordOf(`${name}-seed-3`).protocol)).toEqual(['official', 'extra-data']);
  for (const [row, name] of rows) {
    expect(row).toContain(figure(name));
    expect(row).toContain(figure(name, ({ unseen }) => unseen.f1));
    expect(page('README')).toContain(figure(name).split(' ')[0]);
  }
});

test('the docs give the scores of the other records', () => {
  const rows = rowsOf(others.join(''));
  expect(rows.length).toBeGreaterThan(10);
  for (const [row, name] of rows) expect(row).toContain(figure(name));
});
