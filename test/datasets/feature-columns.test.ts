import { expect, test } from 'vitest';
import { readPredictions, streamDataset } from '../../src/datasets/index.js';
import { collect, file, read, rows, warnings, write } from './files.js';

const chunks = 'The DT B-NP\n# # I-NP\nfell VBD B-VP\n\nIt PRP B-NP\n';
const attributes = ([{ tokens }]) => tokens.map((token) => token.attributes);
const parts = ['DT', '#', 'VBD'];

test.each([
  ['a.txt', chunks, '2', 'column_2'],
  ['a.jsonl', JSON.stringify({ tokens: ['a', 'b', 'c'], POS: parts, tags: ['O', 'O', 'B'] }), 'pos', 'pos'],
  [
    'a.jsonl',
    JSON.stringify({
      text: 'abc',
      spans: [],
      tokens: parts.map((pos, i) => ({ start: i, end: i + 1, attributes: { pos } })),
    }),
    'pos',
    'pos',
  ],
])('%s gives its tokens the column', async (name, content, featureColumns, key) => {
  expect(attributes(await read(name, content, { featureColumns }))).toEqual(parts.map((part) => ({ [key]: part })));
});

test('a file without tags is read for its columns', async () => {
  const found = await rows(file('a.txt', chunks.replace(/ \S+$/gm, '')), { featureColumns: '2', requireSpans: false });
  expect(attributes(found)).toEqual(parts.map((part) => ({ column_2: part })));
  expect(found[0].spans).toBeUndefined();
});

test('a feature column of tags is no layer of spans', async () => {
  const [{ spans }] = await read('a.conll', 'Ada B-NP B-PER\nran B-VP O\n', { featureColumns: '2' });
  expect(spans).toEqual([{ start: 0, end: 3, label: 'PER' }]);
});

test.each([
  ['a B-NP\nb O\n', '2', true, /feature column 2 is needed, but column 2 holds the tags/],
  ['a B-NP\nb O\n', '2', false, /feature column 2 is needed, but column 2 holds the tags/],
  ['a DT\nb NN\n', '2', true, /no column of tags follows/],
  ['one text\nand one more\n', '2', false, /line 1: the feature column 2 is needed, but the row has no tokens/],
  [chunks, '2, 4', true, /line 1: the feature column 4 is needed.*only the column 2/],
  [chunks, '1', true, /column 1 holds the tokens/],
  [chunks, '0', true, /numbers from 1/],
])('says what %j lacks for %s', (content, featureColumns, requireSpans, message) =>
  expect(rows(file('a.txt', content), { featureColumns, requireSpans })).rejects.toThrow(message),
);

test.each([
  ['Ada NNP I-PER\nran VBD O\n\n', 'Ada NNP I-PER O\nran VBD O B-X\n\n'],
  ['Ada\tB-PER\nran\tO\n\n', 'Ada\tB-PER\tO\nran\tO\tB-X\n\n'],
])('predictions are added to %j, and read back without the gold', async (content, expected) => {
  const gold = await collect(streamDataset(file('a.conll', content)));
  const spans = [{ start: 4, end: 7, label: 'X' }];
  const written = await write([{ ...gold[0], spans }], { format: 'conll', keepColumns: true });
  expect(written).toBe(expected);
  const reading = async (options) =>
    expect(await readPredictions(file('b.conll', written), gold, options)).toEqual([spans]);
  expect(await warnings(reading)).toEqual([]);
});
