import { describe, expect, test } from 'vitest';
import { bytes, read, rows, write } from '../files.js';

const line = (record) => `${JSON.stringify(record)}\n`;
const text = '🙂idiot';
const expected = [{ text, spans: [{ start: 2, end: 7 }] }];

describe('JSON Lines', () => {
  test.each([
    [{ text, spans: [{ start: 2, end: 7 }], offsets: 'utf16' }, {}],
    [{ text, spans: [{ start: 1, end: 6 }], offsets: 'codepoints' }, { offsets: 'utf16' }],
    [{ Text: text, SPANS: [{ start: 1, end: 6, label: null }] }, { offsets: 'codepoints' }],
    [{ text, spans: [[1, 6]] }, { offsets: 'codepoints' }],
    [{ text, spans: [['2', '7']], offsets: 'UTF-16' }, {}],
    [[{ text, spans: [1, 2, 3, 4, 5] }], {}],
    [{ text, spans: [1, 2, 3, 4, 5] }, { offsets: 'utf16' }],
    [{ text, spans: '[1, 2, 3, 4, 5]' }, {}],
    [
      { body: text, toxic: [1, 2, 3, 4, 5] },
      { textColumn: 'body', spansColumn: 'toxic' },
    ],
  ])('reads %j with %j', async (record, options) => {
    expect(await read('a.jsonl', `\ufeff\r\n${line(record)} \r\n`, options)).toEqual(expected);
    expect(await rows(bytes(line(record), 1), options)).toMatchObject(expected);
  });

  test('asks for the unit only where it matters', async () => {
    expect(await read('a.jsonl', line({ text: 'fool🙂', spans: [[0, 4]] }))).toHaveLength(1);
    await expect(read('a.jsonl', line({ text, spans: [[1, 6]] }))).rejects.toThrow(/line 1: .*--offsets/);
  });

  test.each([
    ['{"text": "a", "spans": []}\n\n{"text": "b",\n', /a\.jsonl, line 3: each line must be one whole record/],
    ['[{"text": "a", "spans": []}, 7]', /record 2: each record must be a JSON object/],
    ['{"body": "a"}', /no "text" column among "body"/],
    ['{"text": null, "spans": []}', /the text must be a string, but is null/],
    ['{"text": "a"}', /no "spans" column/],
    ['{"text": "a", "spans": [[0, 2]]}', /outside the text/],
    ['{"text": "a", "spans": [[1, 0]]}', /start <= end/],
    ['{"text": "a", "spans": [[0, 1, 7]]}', /label must be a string/],
    ['{"text": "a", "spans": [{"begin": 0}]}', /here is { begin: 0 }/],
    ['{"text": "a", "spans": [{"start": 0, "end": 1, "score": "NaN"}]}', /score must be a number/],
  ])('refuses %s', (content, message) => expect(read('a.jsonl', content)).rejects.toThrow(message));

  test.each(['utf16', 'codepoints'])('round-trips everything in %s', async (offsets) => {
    const row = {
      text,
      spans: [{ start: 2, end: 7, label: 'insult', score: 0.5 }],
      goldSpans: [{ start: 0, end: 7 }],
      tokens: [
        { text: '🙂', start: 0, end: 2 },
        { text: 'idiot', start: 2, end: 7 },
      ],
      fields: { id: 1234567890123456789n, meta: { tags: ['a'], at: 0.25 } },
    };
    const written = await write([row], { format: 'jsonl', offsets });
    expect(JSON.parse(written)).toMatchObject({ offsets, spans: [{ start: offsets === 'utf16' ? 2 : 1 }] });
    expect(await rows(bytes(written))).toEqual([row]);
  });

  test('keeps fields that have the names of ours', async () => {
    const found = await rows(bytes(line({ body: 'a', text: 'b', spans: [], offsets: [[0, 1]], tokens: ['a'] })), {
      textColumn: 'body',
    });
    expect(JSON.parse(await write(found, { format: 'jsonl' }))).toEqual({
      text: 'a',
      spans: [],
      offsets: 'utf16',
      text_2: 'b',
      offsets_2: [[0, 1]],
      tokens: ['a'],
    });
  });
});
