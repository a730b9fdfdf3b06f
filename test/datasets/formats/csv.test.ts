import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { offsetsToSpans } from '../../../src/spans/index.js';
import { bytes, file, read, rows, warnings, write } from '../files.js';

const expected = [
  { text: '🙂idiot, you', spans: [{ start: 2, end: 7 }] },
  { text: '', spans: [] },
  { text: 'say "hi"\nnow', spans: [] },
];
const table = (header, separator = ',', end = '\n', between = '') =>
  [
    header,
    `"[1, 2, 3, 4, 5]"${separator}"🙂idiot, you"`,
    `${between}[]${separator}`,
    `[]${separator}"say ""hi""\nnow"`,
    '',
  ].join(end);
const clean = table('spans,text');

describe('reading CSV', () => {
  test.each(
    Object.entries({
      clean,
      'a byte order mark': `\ufeff${clean}`,
      'no last line end': clean.trimEnd(),
      CRLF: table('spans,text', ',', '\r\n'),
      CR: table('spans,text', ',', '\r'),
      semicolons: table('spans;text', ';'),
      tabs: table('spans\ttext', '\t'),
      bars: table('spans|text', '|'),
      'a separator line': `sep=;\n${table('spans;text', ';')}`,
      'other letter case': table('"Spans","TEXT"'),
      'spaces after commas': table('spans, text', ', '),
      'padded cells': table('spans , text', ' , '),
      'empty rows': `\n${table('spans,text', ',', '\n', ',\n\n  \n')},\n`,
      'a title': `Comments, with text, May\n"A 5" screen\n,\n${clean}`,
      'a trailing separator': table('spans,text', ',', ',\n'),
      'a repeated header': table('spans,text', ',', '\n', 'spans,text\n'),
      "NumPy's lists": clean.replace('1, 2, 3, 4, 5', ' 1  2 3 4 5'),
      'an empty cell for no spans': clean.replace('[],"say', ',"say'),
    }),
  )('gives the same with %s', async (_, content) => {
    expect(await read('a.csv', content)).toEqual(expected);
    expect(await read('a.txt', content)).toEqual(expected);
    expect(await rows(bytes(content, 1))).toMatchObject(expected);
  });

  test('takes other columns by name, and keeps the rest', async () => {
    const path = file('a.csv', ',Comment Text,toxic,text,text\n0,a 5" nail,[0],x,y\n');
    expect(await rows(path, { textColumn: 'comment_text', spansColumn: 'toxic' })).toEqual([
      { text: 'a 5" nail', spans: [{ start: 0, end: 1 }], fields: { column_1: '0', text: 'x', text_2: 'y' } },
    ]);
  });

  test('tells thousands of columns of one name apart', async () => {
    const [{ fields }] = await rows(bytes(`${'x,'.repeat(30_000)}x_2,spans,text\n${','.repeat(30_001)}[],a`));
    expect(Object.keys(fields)).toHaveLength(30_001);
  });

  test('reads one column whole, with its commas and its quoted empty text', async () => {
    const found = await rows(file('a.csv', 'text\nwell, no\n""\n\n yes \n'), { requireSpans: false });
    expect(found.map((row) => row.text)).toEqual(['well, no', '', ' yes ']);
  });

  test('a quoted text may have lines with commas and numbers', async () => {
    const found = await rows(bytes('id,text\n1,"Hello\nwell, no"\n2,"Steps\n1, go\n2, stop"\n'), {
      requireSpans: false,
    });
    expect(found).toHaveLength(2);
  });

  test('never normalises CRLF inside a text, and warns once', async () => {
    const content = 'spans,text\r\n[2],"a\r\nb"\r\n[2],"c\r\nd"\r\n';
    expect((await read('a.csv', content))[0].text).toBe('a\r\nb');
    expect(await warnings((options) => read('a.csv', content, options))).toEqual([
      expect.stringMatching(/line 2: .*offsets have shifted/),
    ]);
  });

  test.each([
    ['', /a\.csv: there is no header/],
    ['id,body\n1,hi\n', /line 1: no "text" column among "id", "body".*--text-column/],
    ['id,type,body\n1,text,hi\n', /line 1: no "text" column among "id", "type", "body"/],
    ['text\nhi\n', /no "spans" column among "text"/],
    ['spans,text,text\n', /could each be the text column/],
    ['spans,text\r\n[],"a\r\nb"\r\n[9],hi\r\n', /line 4: offset 9 is not a position/],
    ['spans,text\n[-1],hi\n', /line 2: offset -1/],
    ['spans,text\nyes,hi\n', /line 2: the spans must be a list.*"yes"/],
    ['spans,text\n[],well, no\n', /line 2: the header has 2 cells, but this row has 3/],
    ['spans,text\n[],two\nlines\n', /line 3: the header has 2 cells, but this row has 1/],
    ['spans,text\n[],ok\n[],"open\n[],b\n', /line 3: a quote in this row is not closed/],
    ['spans,text\n[],"open\n[],"next"\n', /line 2: a quoted cell in this row.* goes on/],
    ['spans,text\n[],"say "hi" now"\n', /line 2: a quoted cell in this row.* goes on/],
    ['spans\ttext\n[]\t"So, she said\r\n\r\n[]\ta 9"\n', /line 2: a quote opens here and closes in line 4/],
    ['id,text,spans\n7,"So, she said,[]\n8,a 9",[]\n', /line 2: a quote opens here and closes in line 3/],
    [Buffer.from('spans,text\n[],ok\n[],caf\xe9 x\n', 'latin1'), /a\.csv, line 3: not valid UTF-8/],
    [Buffer.from('\ufeffspans,text\n', 'utf16le'), /line 1: not valid UTF-8/],
  ])('refuses %j', (content, message) => expect(read('a.csv', content)).rejects.toThrow(message));

  test('gives up on an unclosed quote at the limit, without reading on', async () => {
    async function* endless() {
      yield Buffer.from('spans,text\n[],"open');
      for (;;) yield Buffer.alloc(1 << 20, 'word ');
    }
    await expect(rows(endless())).rejects.toThrow(/line 2: the row is past the limit of 20000000/);
  });
});

describe('writing CSV', () => {
  test("is SemEval's form", async () => expect(await write(expected, { format: 'csv' })).toBe(clean));

  test('keeps its header without rows', async () => expect(await write([], { format: 'csv' })).toBe('spans,text\n'));

  test('guards a formula, with offsets that any reader finds right', async () => {
    const row = { text: '=fool', spans: [{ start: 1, end: 5 }], fields: { '@by': '+me', votes: -2 } };
    expect(await write([row], { format: 'csv' })).toBe(`spans,text,'@by,votes\n"[2, 3, 4, 5 ]",'=fool,'+me,-2\n`);
  });

  test("leaves other people's apostrophes alone", async () => {
    expect(await read('a.csv', "spans,text\n[1],'=x\n")).toEqual([{ text: "'=x", spans: [{ start: 1, end: 2 }] }]);
  });

  test('round-trips any text, and no cell starts a formula', async () => {
    const text = fc.string({ unit: fc.constantFrom(...`=+-@'",; \t\r\n\0a1🙂＝`), maxLength: 6 });
    const row = fc.tuple(text, text, fc.array(fc.nat(5))).map(([text, note, offsets]) => ({
      text,
      spans: offsetsToSpans(
        text,
        offsets.filter((offset) => offset < [...text].length),
      ),
      fields: { note },
    }));
    await fc.assert(
      fc.asyncProperty(fc.array(row, { minLength: 1 }), async (items) => {
        const csv = await write(items, { format: 'csv' });
        expect(await rows(bytes(csv))).toEqual(items);
        for (const [index, cells] of parse(csv, { record_delimiter: '\n' }).slice(1).entries()) {
          for (const cell of cells) expect(cell).not.toMatch(/^\s*[=+@＝]|^\s*-(?!\d+$)|^[\t\r]/);
          const words = (text, spans) => spans.map(({ start, end }) => text.slice(start, end));
          expect(words(cells[1], offsetsToSpans(cells[1], JSON.parse(cells[0])))).toEqual(
            words(items[index].text, items[index].spans),
          );
        }
      }),
      { numRuns: 150 },
    );
  });

  test('has a column for a field that only a later row has, or refuses', async () => {
    const items = [expected[1], { ...expected[1], fields: { id: 7 } }];
    expect(await write(items, { format: 'csv' })).toBe('spans,text,id\n[],,\n[],,7\n');
    await expect(write(items.values(), { format: 'csv', onBadRow() {} })).rejects.toThrow(
      'row 1: the field "id" has no column',
    );
  });

  test('says that half an emoji is lost', async () => {
    const messages = await warnings((options) => write([{ text: '🙂'[0], spans: [] }], { format: 'csv', ...options }));
    expect(messages).toEqual([expect.stringContaining('half of a character')]);
  });

  test('says that labels and nesting are lost', async () => {
    const spans = [
      { start: 0, end: 2, label: 'x' },
      { start: 0, end: 1 },
    ];
    expect(await warnings((options) => write([{ text: 'ab', spans }], { format: 'csv', ...options }))).toEqual([
      'offset lists cannot hold labels: 1 row',
      'offset lists join nested and touching spans: 1 row',
    ]);
  });
});
