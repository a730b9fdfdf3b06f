import { join } from 'node:path';
import fc from 'fast-check';
import { analyze, censor, createDetector, detect, highlight, segments } from 'toxspan/detect';
import { expect, test } from 'vitest';
import { readDetectorFiles } from '../../src/storage/detector-folder.js';
import { awkwardText } from '../support/arbitraries.js';
import { root } from '../support/environment.js';

const marked = (text, options?) => detect(text, options).map(({ start, end }) => text.slice(start, end));

test('analyze ranks texts, names the model, and agrees with detect', () => {
  const texts = ['Thanks a lot.', 'That is a bit silly.', 'You stupid idiot.'];
  const results = texts.map((text) => analyze(text));
  expect(results.toSorted((a, b) => a.score - b.score)).toEqual(results);
  expect(results.map(({ spans }) => spans)).toEqual(
    texts.map((text) => detect(text, { threshold: results[0].threshold })),
  );
  expect(analyze('')).toMatchObject({
    score: 0,
    spans: [],
    words: [],
    model: expect.stringMatching(/^detector-\w{8}$/),
  });
});

test('censor masks or replaces, and takes what it is given as text', () => {
  const text = 'You stupid idiot, stop.';
  expect(censor(text)).toBe('You ****** *****, stop.');
  expect(censor('you 𝐢𝐝𝐢𝐨𝐭', { mask: '$&' })).toBe(`you ${'$&'.repeat(5)}`);
  expect(censor(text, { replace: '$1' })).toBe('You $1, stop.');
  expect(censor(text, { replace: (found, { label }) => `[${label} ${found.length}]` })).toBe('You [insult 12], stop.');
  expect(() => censor(text, { mask: '*', replace: '' })).toThrow(/not both/);
});

test('highlight escapes all text', () => {
  expect(highlight('<b>"You idiot" & me')).toMatch(
    /^&lt;b&gt;&quot;You <mark data-label="insult" data-score="0\.\d\d">idiot<\/mark>&quot; &amp; me$/,
  );
  expect(highlight('a <b', { block: ['<b'] })).not.toContain('<b');
});

test('segments make up the text, with its spans', () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      const pieces = segments(text, { threshold: 0.1 });
      expect(pieces.map((piece) => piece.text).join('')).toBe(text);
      expect(pieces.flatMap(({ span }) => span ?? [])).toEqual(detect(text, { threshold: 0.1 }));
    }),
  );
});

test('an ignored range is never marked', () => {
  const text = 'You stupid idiot, you moron';
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(27), fc.nat(27)), { maxLength: 3 }), (pairs) => {
      const ignore = pairs.map(([a, b]) => ({ start: Math.min(a, b), end: Math.max(a, b) }));
      for (const span of detect(text, { ignore, threshold: 0, block: ['stupid idiot'] }))
        expect(ignore.filter(({ start, end }) => Math.max(start, span.start) < Math.min(end, span.end))).toEqual([]);
    }),
  );
  expect(marked(text, { ignore: [{ start: 0, end: 17 }] })).toEqual(['moron']);
});

test('allow and block take whole words and phrases, in any case or disguise', () => {
  expect(marked('You IDIOT, you id!ot, you moron', { allow: ['Idiot'] })).toEqual(['moron']);
  expect(marked('The Village Idiot pub, you idiot', { allow: ['village idiot'] })).toEqual(['idiot']);
  const block = ['Zorblat', 'tea pot', 'дурак', '🤡', '笨蛋'];
  expect(marked('z0rblaaat, zorblats, tea  pot, tea, Дурак, 🤡, 你是笨蛋', { block })).toEqual([
    'z0rblaaat',
    'tea  pot',
    'Дурак',
    '🤡',
    '笨蛋',
  ]);
  expect(detect('a kettle', { block: ['kettle'], threshold: 1 })).toEqual([
    { start: 2, end: 8, label: 'other', score: 1 },
  ]);
  expect(marked('a kettle', { block: ['kettle', ''], allow: ['kettle'] })).toEqual([]);
  block.push('kettle');
  expect(marked('a kettle', { block })).toEqual(['kettle']);
});

test('a detector opens from bytes, and damaged ones are refused', async () => {
  const files = await readDetectorFiles(join(root, 'models/embedded'));
  expect(createDetector(files).analyze('You idiot')).toEqual(analyze('You idiot'));
  const changed = (name, change) => () => createDetector({ ...files, [name]: change(files[name]) });
  expect(changed('words.txt', () => undefined)).toThrow(/words.txt is missing/);
  expect(changed('weights.safetensors', (bytes) => bytes.subarray(1))).toThrow(/checksum is wrong/);
  expect(changed('detector.json', () => Buffer.from('{"formatVersion": 9}'))).toThrow(/upgrade toxspan/);
  expect(() => createDetector({ 'toxspan.json': new Uint8Array() })).toThrow(/modelFromFiles/);
});
