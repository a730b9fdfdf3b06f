// Holds the published figures to the committed predictions.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Example, scoreSpans } from 'toxspan';
import { readDataset, readPredictions } from 'toxspan/node';
import { expect, test } from 'vitest';
import { dataFile, root } from '../../support/environment.js';

const results = join(root, 'bench/results');
let gold: Example[] | undefined;

const recordOf = (name) => JSON.parse(readFileSync(join(results, name, 'run.json'), 'utf8'));

test.for(readdirSync(results))('%s scores what its record says', async (name, context) => {
  gold ??= await readDataset(dataFile(context, 'semeval2021/tsd_test.csv'));
  const { f1 } = scoreSpans(gold, await readPredictions(join(results, name, 'test-predictions.txt'), gold));
  expect(recordOf(name).scores.test.f1).toBeCloseTo(f1, 10);
});

test('the docs give the scores of the records', () => {
  const [page, card] = ['results', 'model-card'].map((name) => readFileSync(join(root, `docs/${name}.md`), 'utf8'));
  // The candidates have no test scores.
  const [semeval] = page.replace(/^### How the two systems were chosen[^]*?^#/m, '#').split('## Named entities');
  const rows = [...semeval.matchAll(/^\|[^`\n]*`([\w-]+)`.*/gm)];
  expect(rows.length).toBeGreaterThan(10);
  for (const [row, name] of rows) expect(row).toContain(recordOf(name).scores.test.f1.toFixed(4));
  for (const name of readdirSync(results).filter((name) => name.startsWith('detector')))
    expect(card).toContain(recordOf(name).scores.test.f1.toFixed(4));
});
