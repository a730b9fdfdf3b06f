import { expect, test } from 'vitest';
import { embeddedFiles } from '../../../src/detector/embedded.js';
import { loadDetectorModel } from '../../../src/detector/format.js';
import { writtenTexts } from '../../../src/detector/training/written/index.js';
import { bestStep, marginOf, moved } from '../../../src/moderation/tuning/levels.js';
import { analyser, doubtOf } from '../../../src/moderation/tuning/retrain.js';

test("a text's margin says under which steps the detector flags it", async () => {
  const model = loadDetectorModel(embeddedFiles(), true);
  const texts = writtenTexts().slice(0, 150);
  const margins = (await analyser(model)(texts)).map((analysis) => marginOf(analysis, model));
  for (const step of [-1.5, 0, 1.5]) {
    const flags = (await analyser(moved(model, step))(texts)).map(({ flagged }) => flagged);
    expect(flags).toEqual(margins.map((margin) => margin >= step));
    expect(new Set(flags).size).toBe(2);
  }
});

test('the levels go between the two kinds, and stay where nothing speaks for a move', () => {
  const kinds = (kept, removed) =>
    [kept, removed].flatMap((margin, wanted) => Array(200).fill({ margin, wanted, weight: 1 }));
  expect([kinds(0.5, 1.5), kinds(-1.5, -0.5), kinds(-5, 9)].map(bestStep)).toEqual([1, -1, 0]);
});

test('a detector that has become worse is not saved in silence', () => {
  const counts = (kept, removed) => ({
    kept: kept.map((count) => ({ count, of: 100 })),
    removed: removed.map((count) => ({ count, of: 20 })),
  });
  const builtIn = counts([5, 5], [15, 14]);
  expect(doubtOf({ site: counts([9, 11], [10, 11]), builtIn })).toBeUndefined();
  expect(doubtOf({ site: counts([9, 7], [10, 9]), builtIn })).toContain('worse on your held-out');
  expect(doubtOf({ builtIn: counts([5, 0], [15, 7]) })).toContain('under half');
});
