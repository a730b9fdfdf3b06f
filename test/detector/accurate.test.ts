// The accurate detector, as the library and the command line give it.
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadAccurate } from '../../src/accurate.js';
import { analyze } from '../../src/detect.js';
import { accurateFiles } from '../../src/detector/accurate.js';
import { modelId } from '../../src/moderation/pool/model-id.js';
import { loadDetector, readDetectorFiles } from '../../src/storage/detector-folder.js';
import { detectorFiles, openSystem } from '../../src/storage/open.js';
import { toxspan } from '../cli/run.js';
import { root } from '../support/environment.js';

const folder = join(root, 'models/accurate');
const text = '🙂 Read it again, you idiot.';

test('it is opened once, but a failed load is tried again', async () => {
  onTestFinished(() => void vi.unstubAllGlobals());
  vi.stubGlobal('DecompressionStream', undefined);
  await expect(loadAccurate()).rejects.toThrow('DecompressionStream');
  vi.unstubAllGlobals();
  const [first, second] = await Promise.all([loadAccurate(), loadAccurate()]);
  expect(second).toBe(first);
  expect(first.censor(text)).toBe('🙂 Read it again, you *****.');
  expect(first.analyze('').model).not.toBe(analyze('').model);
});

test('it is the detector in models/accurate, which also opens as a folder and from its bytes', async () => {
  const files = await readDetectorFiles(folder);
  for (const packed of [await accurateFiles(), await detectorFiles('accurate')]) {
    expect(Object.keys(packed).sort()).toEqual(Object.keys(files).sort());
    expect(Object.keys(files).filter((name) => Buffer.compare(files[name], packed[name]) !== 0)).toEqual([]);
  }
  expect(Object.values(files).reduce((sum, bytes) => sum + bytes.length, 0)).toBeLessThanOrEqual(45e6);
  const expected = (await loadAccurate()).analyze(text);
  expect((await loadDetector(folder)).analyze(text)).toEqual(expected);
  expect((await loadAccurate(files)).analyze(text)).toEqual(expected);
  await expect(loadAccurate({ ...files, 'words.txt': Uint8Array.of(1) })).rejects.toThrow('words.txt');
  await expect(loadAccurate(folder)).rejects.toThrow('loadAccurate takes nothing, or detector.json');
  expect(await modelId({ model: [folder] })).toBe(await modelId({ accurate: true }));
  expect(await modelId({})).not.toBe(await modelId({ accurate: true }));
});

test('with a model, it joins the ensemble', async () => {
  const both = await openSystem({ accurate: true, model: [join(root, 'models/embedded')] });
  const [own, fast] = [(await loadAccurate()).analyze(text), analyze(text)];
  const [words] = await both.probabilities([text]);
  expect(words.at(-2).score).toBeCloseTo((own.words.at(-2).score + fast.words.at(-2).score) / 2, 5);
});

test('detect --accurate gives its verdict, also from threads', async () => {
  const { spans, attributes, flagged, reasons, unscored } = (await loadAccurate()).analyze(text);
  const { stdout } = await toxspan(['detect', '--accurate', '--workers', '2', '--format', 'jsonl', text]);
  expect(JSON.parse(stdout)).toEqual({ text, spans, offsets: 'utf16', attributes, flagged, reasons, unscored });
});

test('evaluate --accurate names it', async () => {
  const args = ['evaluate', 'examples/comments.csv', '--accurate'];
  expect((await toxspan([...args, '--against', 'models/embedded'])).stdout).toContain('A: the accurate detector\n');
  expect((await toxspan([...args, '--predictions', 'a.txt'])).code).toBe(2);
});
