// The accurate detector on a back end of the caller's choice.
import { plainBackend } from 'toxspan';
import { loadAccurate, loadAccurateOn } from 'toxspan/accurate';
import { expect, test, vi } from 'vitest';
import { openSystem } from '../../src/storage/open.js';

const backend = plainBackend();
const passes = vi.spyOn(backend, 'run');
const [detector, expected] = [await loadAccurateOn(backend), await loadAccurate()];
const texts = [
  'You are an <b>idiot</b>.',
  '',
  '…',
  'Thanks a lot. '.repeat(30),
  'Das ist ein sehr schöner Tag, you fool',
];

test('calls that are made together share a pass, and give what the plain functions give', async () => {
  const calls = ['detect', 'analyze', 'censor', 'highlight', 'segments'].map((name, i) => [name, texts[(5 - i) % 5]]);
  const options = { markup: 'html', allow: ['thanks'] };
  const found = await Promise.all(calls.map(([name, text]) => detector[name](text, options)));
  expect(found).toEqual(calls.map(([name, text]) => expected[name](text, options)));
  expect(passes).toHaveBeenCalledTimes(1);
});

test('a replacer sees each span once, and a wrong call fails alone', async () => {
  const replace = vi.fn(() => '!');
  const calls = [detector.detect(7), detector.censor('You are an idiot.', { replace, block: ['you'] })];
  expect(await Promise.allSettled(calls)).toMatchObject([{ status: 'rejected' }, { value: '! are an !.' }]);
  expect(replace).toHaveBeenCalledTimes(2);
  await expect(loadAccurateOn('webgpu')).rejects.toThrow('takes a back end');
});

test('the commands give --threads to the accurate detector, and refuse it where it does nothing', async () => {
  const system = await openSystem({ accurate: true, threads: 2 });
  expect(await system.predict(texts.slice(0, 2))).toEqual(texts.slice(0, 2).map((text) => expected.detect(text)));
  await expect(openSystem({ threads: 2 })).rejects.toThrow('use --workers for the fast detector');
  await expect(openSystem({ accurate: true, threads: 2, backend: 'node' })).rejects.toThrow('not for node');
});
