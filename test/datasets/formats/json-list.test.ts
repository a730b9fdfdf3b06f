import fc from 'fast-check';
import { expect, test } from 'vitest';
import { streamDataset } from '../../../src/datasets/index.js';
import { bytes, read, rows } from '../files.js';

test('a list gives what JSON.parse does, wherever the chunks end', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'[]{},"\\ \na🙂') });
  const record = fc.record({
    text,
    more: fc.array(fc.dictionary(text, fc.array(text, { maxLength: 2 }), { maxKeys: 2 }), { maxLength: 2 }),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(record, { maxLength: 4 }),
      fc.nat(2),
      fc.integer({ min: 1, max: 40 }),
      async (list, indent, size) => {
        const json = ` ${JSON.stringify(list, null, indent)}\n`;
        const found = await rows(bytes(json, size), { format: 'jsonl', requireSpans: false });
        expect(found.map((row) => ({ text: row.text, ...row.fields }))).toEqual(JSON.parse(json));
      },
    ),
    { seed: 1, numRuns: 100 },
  );
});

const item = '{"text": "a", "spans": []}';

test.each([`[${item}`, `[${item},]`, `[,${item}]`, `[${item} ${item}]`, `[${item}}`, `[${item}][]`, '[{"text": "a]'])(
  '%s is refused',
  (content) => expect(read('a.json', content, { onBadRow: () => {} })).rejects.toThrow(/a\.json.*not valid JSON/),
);

async function* endless(start, piece) {
  yield Buffer.from(start);
  for (;;) yield Buffer.from(piece);
}

test('records come before the list ends, and one that never ends is refused', async () => {
  const stream = streamDataset(endless('[', `${item},\n`));
  expect((await stream.next()).value).toMatchObject({ text: 'a', place: 'input, record 1' });
  await stream.return(undefined);
  await expect(rows(endless('[{"text": "', 'a'.repeat(65_536)))).rejects.toThrow(
    'record 1: the record is past the limit',
  );
});

test.each(['[\n  {\n    "text": "a"\n  }\n]\n', '\r\n[{\r\n"text": "a"}]'])(
  'a stream of indented JSON is no plain text: %j',
  async (json) => {
    expect(await rows(bytes(json, 1), { requireSpans: false })).toEqual([{ text: 'a', fields: {} }]);
    expect(await rows(bytes('[\nhello', 1), { requireSpans: false })).toHaveLength(2);
  },
);
