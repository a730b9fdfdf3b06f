import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { PlainKernels } from '../../../src/backends/plain-kernels.js';
import { networkOf } from '../../../src/detector/any.js';
import { DETECTOR, loadDetectorModel, saveDetector } from '../../../src/detector/format.js';
import { chosenLogits } from '../../../src/detector/networks/exit.js';
import { Reader } from '../../../src/detector/reading/reader.js';
import { readDetectorFiles } from '../../../src/storage/detector-folder.js';
import { root } from '../../support/environment.js';

const files = await readDetectorFiles(join(root, 'test/storage/fixtures/detector-3'));
const withBound = (exitBelow) => {
  const manifest = { ...JSON.parse(new TextDecoder().decode(files[DETECTOR])), exitBelow };
  return loadDetectorModel({ ...files, [DETECTOR]: new TextEncoder().encode(JSON.stringify(manifest)) });
};
const model = withBound();
// The last one takes several windows.
const texts = ['What a fool he is', 'thanks', 'a b c, d', 'such an unheard-of clown!', 'you', 'zq '.repeat(70)];
const passages = texts.map((text) => new Reader(model.dictionary).read(text));
const whole = networkOf(model)(passages);
const used = ({ values, step }, i) => passages[i].map((_, word) => values.slice(word * step, word * step + 7));

test('passages that leave skip the upper layers, and all get the logits that a whole pass would choose', () => {
  const attention = vi.spyOn(PlainKernels.prototype, 'attention');
  const counts = new Set();
  const bounds = whole.flatMap(({ values }) => [...values.subarray(7, 14)]);
  for (const below of [-99, ...bounds, 99]) {
    const expected = whole.map((logits, i) => chosenLogits(logits, passages[i], below));
    const network = networkOf({ ...model, exitBelow: below });
    expect(network(passages).map(used)).toEqual(expected.map(used));
    attention.mockClear();
    expect(network(passages.slice(0, -1)).map(used)).toEqual(expected.slice(0, -1).map(used));
    const staying = expected.slice(0, -1).filter((logits, i) => logits === whole[i]).length;
    const windows = attention.mock.calls.map((call) => call[3].length);
    expect(windows).toEqual(staying ? [5, 5, staying, staying] : [5, 5]);
    counts.add(staying);
  }
  expect(counts.size).toBeGreaterThan(3);
});

test('the bound is part of the id, and is dropped when a detector is saved anew', () => {
  const bounded = withBound(-3);
  expect([bounded.exitBelow, bounded.id === model.id]).toEqual([-3, false]);
  expect(loadDetectorModel(saveDetector(bounded, {})).exitBelow).toBeUndefined();
});
