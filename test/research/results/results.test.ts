// Holds the published figures to the committed predictions.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Example, scoreSpans } from 'toxspan';
import { readDataset, readPredictions } from 'toxspan/node';
import { expect, test } from 'vitest';
import { dataFile, root } from '../../support/environment.js';

const results = join(root, 'bench/results');
let gold: Example[] | undefined;

test.for(readdirSync(results))('%s scores what its record and the docs say', async (name, context) => {
  gold ??= await readDataset(dataFile(context, 'semeval2021/tsd_test.csv'));
  const { f1 } = scoreSpans(gold, await readPredictions(join(results, name, 'test-predictions.txt'), gold));
  expect(JSON.parse(readFileSync(join(results, name, 'run.json'), 'utf8')).scores.test.f1).toBeCloseTo(f1, 10);
  const page = name.startsWith('detector') ? 'docs/model-card.md' : 'docs/results.md';
  expect(readFileSync(join(root, page), 'utf8')).toContain(f1.toFixed(4));
});
