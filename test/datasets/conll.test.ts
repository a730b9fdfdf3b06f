import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bytes, read, rows, warnings, write } from './files.js';

const clean = 'New\tB-LOC\nYork\tI-LOC\n#rocks\tO\n\n#\tO\nI\tB-PER\n';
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
      IOB1: clean.replaceAll('B-', 'I-'),
      BILOU: clean.replace('I-LOC', 'L-LOC').replace('B-PER', 'U-PER'),
      'parts of speech and chunks': `-DOCSTART- -X- -X- O\n\n${clean.replaceAll('\t', ' NNP B-NP ')}`,
    }),
  )('gives the same with %s', async (_, content) => {
    expect(await read('a.conll', content)).toMatchObject(expected);
    expect(await read('a.txt', content)).toMatchObject(expected);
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

  test('refuses a label that would break the columns', async () => {
    const row = { text: 'a', spans: [{ start: 0, end: 1, label: 'x\ny' }] };
    await expect(write([row], { format: 'conll' })).rejects.toThrow(/row 0: CoNLL columns cannot hold/);
  });
});
