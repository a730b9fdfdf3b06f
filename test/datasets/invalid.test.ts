import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToxspanError } from '../../src/common/errors.js';
import { formatDataset, readDataset, readPredictions, streamDataset, writeDataset } from '../../src/datasets/index.js';
import { bytes, collect, file, rows, write } from './files.js';

const latin1 = (text) => Buffer.from(text, 'latin1');

async function sift(source, options = {}) {
  const errors = [];
  const found = await rows(source, { ...options, onBadRow: (error) => errors.push(error.message) });
  return { texts: found.map((row) => row.text), errors };
}

const good = (text) => `{"text": "${text}", "spans": []}`;

test.each([
  ['a.jsonl', `${good('a')}\n{"text": \n${good('b')}`, /a\.jsonl, line 2: .*not valid JSON/],
  ['a.jsonl', `${good('a')}\n{"spans": []}\n${good('b')}`, /line 2: no "text"/],
  ['a.jsonl', `${good('a')}\n{"text": "x", "spans": [[0, 9]]}\n${good('b')}`, /line 2: .*outside the text/],
  ['a.jsonl', `${good('a')}\r\n${good('caf\xe9')}\r\n${good('b')}`, /line 2: not valid UTF-8/],
  ['a.json', `[${good('a')}, 7, ${good('b')}]`, /record 2: each record must be/],
  ['a.csv', 'spans,text\n[],a\n[],x,y\n[],b', /a\.csv, line 3: the header has 2 cells/],
  ['a.csv', 'spans,text\n[],a\n[9],x\n[],b', /line 3: /],
  ['a.csv', 'spans,text\r\n[],a\r\n[],"x\r\n\xe9"\r\n[],b', /line 3: not valid UTF-8/],
  ['a.csv', 'spans,text\n[],a\n[],b\n[],\xe9', /line 4: not valid UTF-8/],
  ['a.csv', 'spans,text\n[],a\n[],"x\n[],"y"\n[],b', /line 3: .*this row \(to line 4\)/],
  ['a.conll', 'a O\n\nx O\ny\nz O\n\nb O', /a\.conll, line 4: expected a token/],
  ['a.conll', 'a O\n\nx O\n\xe9 O\n\xe9 O\nz O\n\nb O', /line 4: not valid UTF-8/],
])('%s %j loses only its bad row', async (name, content, message) => {
  const path = file(name, latin1(content));
  expect(await sift(path)).toEqual({ texts: ['a', 'b'], errors: [expect.stringMatching(message)] });
  expect(await readDataset(path, { onBadRow: () => {} })).toHaveLength(2);
  await expect(readDataset(path)).rejects.toThrow(/(line|record) \d/);
});

const deep = '['.repeat(100_000) + ']'.repeat(100_000);
const withField = (json) => `{"text": "x", "spans": [], "id": 12345678901234567890, "more": ${json}}`;

test.each([
  ['a field', 'a.jsonl', `${good('a')}\n${withField(deep)}\n${good('b')}`],
  ['a field that parses', 'a.jsonl', `${good('a')}\n${withField(deep.slice(99_000, -99_000))}\n${good('b')}`],
  ['the first line', 'a.jsonl', `${deep}\n${good('a')}\n${good('b')}`],
  ["a list's record", 'a.json', `[${deep}, ${good('a')}, ${good('b')}]`],
  ['a cell', 'a.csv', `spans,text\n[],a\n${deep},x\n[],b`],
  ['a cell of regions', 'a.csv', `text,label,annotation_id,lead_time\na,,1,1\nx,"[{""labels"": ${deep}}]",2,1\nb,,3,1`],
])('deep nesting in %s loses only its row', async (_, name, content) => {
  expect(await sift(file(name, content))).toEqual({
    texts: ['a', 'b'],
    errors: [expect.stringMatching(/(line|record) \d: .*nests too deeply/)],
  });
});

test('brackets in a text are no nesting', async () => {
  expect(await readDataset(file('a.jsonl', good(`\\"${deep}`)))).toHaveLength(1);
});

test('a row that cannot be written can be skipped', async () => {
  const loop = { id: 1n, self: {} };
  loop.self = loop;
  const errors = [];
  const items = [
    { text: 'x', fields: { more: JSON.parse(deep) } },
    { text: 'y', fields: { more: loop } },
    { text: 'a' },
  ];
  expect(await write(items, { format: 'csv', onBadRow: (error) => errors.push(error.message) })).toBe(
    'spans,text,more\n[],a,\n',
  );
  expect(errors).toEqual([0, 1].map((row) => `row ${row}: a field nests too deeply to be written`));
});

test.each(['you fool\nhello\n', '你好\r\n你好', 'spans,text\n[],a', good('a')])(
  'refuses %j in UTF-16',
  async (text) => {
    for (const content of [Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
      await expect(sift(bytes(content), { requireSpans: false })).rejects.toThrow(
        /line 1: .*NUL.*save the file as UTF-8/,
      );
    }
  },
);

test('a later line with a NUL is a bad row', async () => {
  expect(await sift(bytes('a\nx\0y\nb'), { requireSpans: false })).toEqual({
    texts: ['a', 'b'],
    errors: [expect.stringMatching(/line 2: .*NUL/)],
  });
});

test('arguments of wrong types get errors of our own', async () => {
  const path = file('a.jsonl', good('a'));
  const row = { text: 'a', spans: [{ start: 0, end: 1 }] };
  const keys =
    'format textColumn spansColumn offsets tagNames annotator scheme onWarning onBadRow onProgress requireSpans skippedRows';
  for (const wrong of [undefined, null, 7, 7n, true, Symbol('a'), {}, [null], [7], [{}], () => 7]) {
    const options = [wrong, ...keys.split(' ').map((key) => ({ [key]: wrong }))];
    const items = [
      wrong,
      ...['text', 'spans', 'goldSpans', 'tokens', 'fields', 'place'].map((key) => [{ ...row, [key]: wrong }]),
      [{ ...row, spans: [{ start: 0, end: 1, label: wrong }] }],
    ];
    const calls = [
      () => readDataset(wrong),
      () => collect(streamDataset(wrong)),
      () => readPredictions(wrong, [row]),
      () => writeDataset(wrong, [row], { format: 'csv' }),
      ...options.flatMap((given) => [
        () => readDataset(path, given),
        () => collect(streamDataset(path, given)),
        () => readPredictions(path, [row], given),
        () => collect(formatDataset([row], given)),
        () => writeDataset(`${path}.csv`, [row], given),
      ]),
      ...items.flatMap((given) => [
        () => readPredictions(path, given),
        ...['csv', 'jsonl', 'conll', 'semeval'].map((format) => () => write(given, { format })),
      ]),
    ];
    for (const call of calls) await call().catch((error) => expect(error, `${call}`).toBeInstanceOf(ToxspanError));
  }
});

test('texts and lines past their limits are skipped, and later lines keep their numbers', async () => {
  const content = latin1(`a\n${'x'.repeat(5_000_001)}\n${'x'.repeat(20_200_000)}\n\xff\nb`);
  const { texts, errors } = await sift(bytes(content), { requireSpans: false });
  expect(texts).toEqual(['a', 'b']);
  expect(errors.join('\n')).toMatch(
    /^.*line 2: .*limit of 5000000.*\n.*line 3: .*limit of 20000000.*\n.*line 4: not valid.*$/,
  );
});

test('bad bytes spoil just their lines, wherever the chunks end', async () => {
  const piece = fc.constantFrom('a', '\xc3\xa9', '\xf0\x9f\x99\x82', '\xef\xbf\xbd', '\xf0\x9f', '\x82', '\xff');
  const line = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''));
  await fc.assert(
    fc.asyncProperty(
      fc.array(line),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.integer({ min: 1, max: 9 }),
      async (lines, end, size) => {
        const { texts, errors } = await sift(bytes(latin1(lines.join(end)), size), {
          format: 'text',
          requireSpans: false,
        });
        const raw = lines.map(latin1);
        expect(texts).toEqual(raw.filter((item) => isUtf8(item)).map(String));
        expect(errors.map((error) => Number(/\d+/.exec(error)[0]))).toEqual(
          raw.flatMap((item, i) => (isUtf8(item) ? [] : [i + 1])),
        );
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ['a.csv', latin1('spans,body\n[],a'), 'no "text" column'],
  ['a.csv', latin1('spans,text,caf\xe9\n[],a,b'), 'line 1: not valid UTF-8'],
  ['a.csv', latin1('spans,text\n[],"a\n[],b'), 'not closed'],
  ['a.json', latin1(`[${good('a')},`), 'not valid JSON'],
  ['a.json', latin1(`[${good('\xe9')}]`), 'not valid UTF-8'],
  ['a.jsonl', Buffer.from(`\ufeff${good('a')}\n${good('b')}`, 'utf16le'), 'not valid UTF-8'],
])('a spoilt %s still throws (%#)', (name, content, message) =>
  expect(sift(file(name, content))).rejects.toThrow(message),
);

test('onBadRow can stop the reading by throwing', async () => {
  const onBadRow = () => {
    throw new Error('enough');
  };
  await expect(readDataset(file('a.jsonl', '7\n'), { onBadRow })).rejects.toThrow(/^enough$/);
});

test('predictions cannot be skipped', () =>
  expect(readPredictions(bytes(''), [], { onBadRow: () => {} })).rejects.toThrow('unknown option "onBadRow"'));
