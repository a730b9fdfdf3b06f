import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bytes, read, rows, warnings, write } from '../files.js';

const clean = 'New\tB-LOC\nYork\tI-LOC\n#rocks\tO\n\n#\tO\nI\tB-PER\n';
const numbered = '1\tNew\tB-LOC\n2\tYork\tI-LOC\n3\t#rocks\tO\n\n1\t#\tO\n2\tI\tB-PER\n';
const expected = [
  { text: 'New York #rocks', spans: [{ start: 0, end: 8, label: 'LOC' }] },
  { text: '# I', spans: [{ start: 2, end: 3, label: 'PER' }] },
];

describe('reading CoNLL', () => {
  test.each(
    Object.entries({
      clean,
      spaces: clean.replaceAll('\t', '  '),
      'CRLF and a byte order mark': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
      'trailing tabs': clean.replaceAll('\n', '\t\n'),
      'more blank lines': `\n\n${clean.replace('\n\n', '\n \n\n')}\n`,
      comments: `# a sample\n# text = you and I\n${clean}`,
      'a header': `Token\tTag\n${clean}`,
      'small prefixes': clean.replace(/\t./g, (prefix) => prefix.toLowerCase()),
      'prefixes after the label': clean.replace(/\t([BI])-(\w+)/g, '\t$2_$1'),
      'a dash in place of O': clean.replace(/\t([BI])-(\w+)/g, '\t$2-$1').replaceAll('\tO', '\t-'),
      underscores: clean.replaceAll('-', '_'),
      'comments with tabs': `# checked\tby two\n#id\t7\n${clean.replace('\n\n', '\n\n# plan\tA\tor\tB\n')}`,
      'comments that end like a tag': `# this is plan B\n${clean.replaceAll('\t', ' ')}# the end\n`,
      'comments amid tokens': clean.replace('York', '#\tchecked twice\n# by\tus\nYork'),
      'many comments': '# a note\n'.repeat(30) + clean,
      'numbered tokens': numbered,
      'numbered sentences': numbered.replace(/^\d/gm, '7\t$&'),
      'columns after the tags': clean.replace(/.\n/g, (end) => `${end[0]}\t-\tx\n`),
      'numbers, a header and more columns': `id\tword\ttag\tby\n#\tsource\tO\t-\n${numbered.replace(/(.)\n/g, '$1\t_\n')}`,
      IOB1: clean.replaceAll('B-', 'I-'),
      BILOU: clean.replace('I-LOC', 'L-LOC').replace('B-PER', 'U-PER'),
      'parts of speech and chunks': `-DOCSTART- -X- -X- O\n\n${clean.replaceAll('\t', ' NNP B-NP ')}`,
    }),
  )('gives the same with %s', async (_, content) => {
    expect(await read('a.conll', content)).toMatchObject(expected);
    expect(await read('a.txt', content)).toMatchObject(expected);
  });

  test.each([
    ['Bern B-LOC', 'Bern', [[0, 4]]],
    ['a DT B-NP\nfox NN I-NP\n\n'.repeat(30), 'a fox', [[0, 5]]],
    ['a B-X\nb M-X\nc E-X', 'a b c', [[0, 5]]],
    ['1\tB-X\tO\n2\tO\tO', '1 2', [[0, 1]]],
    ['1\tO\n2\tB-X', '1 2', [[2, 3]]],
    ['#a\tO\n#\tB-X', '#a #', [[3, 4]]],
  ])('knows and reads %j', async (content, text, edges) => {
    expect((await read('a.txt', content))[0]).toMatchObject({
      text,
      spans: edges.map(([start, end]) => ({ start, end })),
    });
  });

  test.each(['so am I\nplan B\n', 'take the I-95\nwe made a U-turn there\n', 'size\tM\nother\tM\n'])(
    'leaves %j as text',
    async (content) => {
      expect((await rows(bytes(content), { requireSpans: false }))[0].text).toBe(content.split('\n')[0]);
    },
  );

  test.each([
    ['1\tBern\tB-LOC', '--text-column 1'],
    ['a\tB-NP\tO\t-\nb\tO\tB-X\t-', 'columns 2,3 hold tags'],
  ])('warns of its guess at %j', async (content, doubt) => {
    expect(await warnings((options) => read('a.conll', content, options))).toEqual([expect.stringContaining(doubt)]);
  });

  test('keeps a # in the first column when another column is the text', async () => {
    expect(await read('a.conll', 'Tags\ttag\tO\n#\thash\tO\n', { textColumn: '2' })).toMatchObject([
      { text: 'tag hash' },
    ]);
  });

  test('gives tokens, and a layer for each column of tags', async () => {
    expect(await read('a.tsv', 'his\tB-PER\tB-PER\nown son\tO\tI-PER\n')).toEqual([
      {
        text: 'his own son',
        spans: [
          { start: 0, end: 11, label: 'PER' },
          { start: 0, end: 3, label: 'PER' },
        ],
        tokens: [
          { text: 'his', start: 0, end: 3 },
          { text: 'own son', start: 4, end: 11 },
        ],
      },
    ]);
  });

  test('warns of gold and predicted columns side by side, and reads the one asked for', async () => {
    const content = '1 a B B\n2 b B O\n';
    expect(await warnings((options) => read('a.conll', content, { textColumn: '2', ...options }))).toEqual([
      expect.stringContaining('--spans-column'),
    ]);
    expect(await read('a.conll', content, { textColumn: '2', spansColumn: '4' })).toMatchObject([
      { text: 'a b', spans: [{ start: 0, end: 1 }] },
    ]);
  });

  test.each([
    ['a\tO\nb\n', {}, /a\.conll, line 2: expected a token and its tags/],
    ['a\tO\n\nb\n', {}, /line 3: expected a token and its tags/],
    ['a\tO\nb\tPER\n', {}, /line 2: "PER" is not a tag/],
    ['a\tO\n#b\tPER\nc\tO\n', {}, /line 2: "PER" is not a tag/],
    ['a\t_\nb\t_\n', {}, /line 1: "_" is not a tag/],
    ['a\tO\n', { spansColumn: '3' }, /line 1: .*at least 3/],
    ['a\tO\n', { textColumn: 'word' }, /must be a number from 1/],
  ])('refuses %j with %j', (content, options, message) =>
    expect(read('a.conll', content, options)).rejects.toThrow(message),
  );
});

describe('writing CoNLL', () => {
  test('tags the tokens of a text', async () => {
    const row = { text: 'a big fool!', spans: [{ start: 2, end: 10 }] };
    expect(await write([row], { format: 'conll', scheme: 'BIOES' })).toBe('a\tO\nbig\tB\nfool\tE\n!\tO\n\n');
  });

  test('round-trips nested and crossing spans and empty texts, with as many columns on every line', async () => {
    const span = fc.tuple(fc.nat(4), fc.nat(4), fc.constantFrom('a', 'b c')).map(([a, b, label]) => ({
      start: 2 * Math.min(a, b),
      end: 2 * Math.max(a, b) + 1,
      label,
    }));
    const row = fc.oneof(
      fc.uniqueArray(span, { selector: JSON.stringify }).map((spans) => ({ text: 'a b c d e', spans })),
      fc.constant({ text: '', spans: [] }),
    );
    const scheme = fc.constantFrom('BIO', 'IOB1', 'IOE', 'BIOES', 'BILOU');
    const summary = ({ text, spans }) => [text, spans.map((item) => JSON.stringify(item)).sort()];
    await fc.assert(
      fc.asyncProperty(fc.array(row, { minLength: 1 }), scheme, async (items, scheme) => {
        const written = await write(items, { format: 'conll', scheme });
        expect((await rows(bytes(written))).map(summary)).toEqual(items.map(summary));
        expect(new Set(written.match(/\t.*/g)?.map((tags) => tags.split('\t').length)).size).toBeLessThan(2);
      }),
    );
  });

  test('says what it cannot hold', async () => {
    const row = {
      text: 'big  idiots',
      spans: [
        { start: 0, end: 3 },
        { start: 5, end: 10 },
      ],
      fields: { id: 1 },
    };
    const messages = await warnings((options) => write([row, row], { format: 'conll', scheme: 'IO', ...options }));
    expect(messages.join('\n')).toMatch(/edges of tokens: 2 rows\nIO tags join.*\n.*spacing.*\n.*other fields/);
  });

  test('leaves out tokens that are only spacing, and cuts those that hold a tab or line break', async () => {
    const text = 'a\r\n big\tfool ';
    const tokens = [
      [0, 1],
      [1, 4],
      [4, 4],
      [4, 13],
    ].map(([start, end]) => ({ text: text.slice(start, end), start, end }));
    const spans = [{ start: 1, end: 13, label: 'X' }];
    expect(await write([{ text, tokens, spans }], { format: 'conll' })).toBe('a\tO\nbig\tB-X\nfool\tI-X\n\n');
  });

  test('refuses a label that would break the columns', async () => {
    const row = { text: 'a', spans: [{ start: 0, end: 1, label: 'x\ny' }] };
    await expect(write([row], { format: 'conll' })).rejects.toThrow(/row 0: CoNLL columns cannot hold/);
  });
});

test('a label with a space is whole between tabs, and named between spaces', async () => {
  const content = 'Ada|NNP|B-First Name\nLee|NNP|I-First Name\n\nhi|UH|O\n';
  const [{ spans }] = await read('a.conll', content.replaceAll('|', '\t'));
  expect(spans).toEqual([{ start: 0, end: 7, label: 'First Name' }]);
  for (const spaced of [content, content.replace('\n\n', '\n'), content.split('\n')[0]])
    await expect(read('a.conll', spaced.replaceAll('|', ' '))).rejects.toThrow(
      'line 1: the label in "B-First Name" has a space',
    );
  expect((await read('a.conll', 'Ada B-PER NNP\nhi O UH\n'))[0].spans).toMatchObject([{ label: 'PER' }]);
});
