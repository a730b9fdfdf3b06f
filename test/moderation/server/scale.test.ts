import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitKnots, rankCorrelation } from '../../../bench/scale-fit.js';
import { loadDetectorModel } from '../../../src/detector/format.js';
import { onScale } from '../../../src/moderation/server/scale.js';
import scales from '../../../src/moderation/server/scales.json';
import { readDetectorFiles } from '../../../src/storage/detector-folder.js';
import { root } from '../../support/environment.js';

test.each([
  ['fast', 'models/embedded'],
  ['accurate', 'models/accurate'],
])("the %s detector's map and its figures are of the shipped weights", async (kind, folder) => {
  const { id } = loadDetectorModel(await readDetectorFiles(join(root, folder)), true);
  expect(scales[kind].model, 'run npx tsx bench/perspective-scale.ts').toBe(id);
  expect(readFileSync(join(root, 'docs/server.md'), 'utf8')).toContain(`The ${kind} detector is \`${id}\``);
});

const score = fc.integer({ min: 0, max: 1000 }).map((n) => n / 1000);

test('a fitted map rises from 0 to 1, whatever the scores', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(score, score), { size: 'medium' }), (pairs) => {
      const knots = fitKnots(...[0, 1].map((side) => pairs.map((pair) => pair[side])));
      const mapped = Array.from({ length: 101 }, (_, i) => onScale(knots, i / 100));
      return mapped[0] === 0 && mapped[100] === 1 && mapped.slice(1).every((value, i) => value > mapped[i]);
    }),
    { seed: 1 },
  );
});

test('where two scorers rank alike, the same comments pass each threshold', () => {
  const theirs = Array.from({ length: 100 }, (_, i) => ((i * 37) % 100) / 100);
  const ours = theirs.map((value) => value ** 3 / 2);
  const knots = fitKnots(ours, theirs);
  for (const least of [0.5, 0.7, 0.9])
    expect(ours.map((value) => onScale(knots, value) >= least)).toEqual(theirs.map((value) => value >= least));
});

test("the rank correlation is SciPy's, with ties", () => {
  expect(rankCorrelation([1, 2, 3, 4, 5], [5, 6, 7, 8, 7])).toBeCloseTo(0.8207826816681233, 12);
});
