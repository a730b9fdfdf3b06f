import { expect, test } from 'vitest';
import { embeddedFiles } from '../../../src/detector/embedded.js';
import { loadDetectorModel } from '../../../src/detector/format.js';
import { writtenTexts } from '../../../src/detector/training/written/index.js';
import { bestStep, marginOf, moved } from '../../../src/moderation/tuning/levels.js';
import { analyser } from '../../../src/moderation/tuning/retrain.js';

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
