import fc from 'fast-check';
import { expect, test } from 'vitest';
import { neutralise } from '../../../src/display/neutralise.js';
import { renderPost, renderScores } from '../../../src/display/terminal.js';
import { scoreSpans } from '../../../src/metrics/index.js';
import { renderPage } from '../../../src/moderation/review/html.js';
import { toSegments } from '../../../src/spans/segments.js';
import { collect } from '../../datasets/files.js';

test('segments give the text back, marked just where a span covers it', () => {
  const span = fc.tuple(fc.nat(7), fc.nat(7)).map(([a, b]) => ({ start: Math.min(a, b), end: Math.max(a, b) + 1 }));
  fc.assert(
    fc.property(fc.array(span, { maxLength: 4 }), (spans) => {
      const shown = toSegments('abcdefgh', spans).map(({ text, spans }) =>
        spans.length > 0 ? text.toUpperCase() : text,
      );
      const covered = (i) => spans.some(({ start, end }) => i >= start && i < end);
      expect(shown.join('')).toBe(
        [...'abcdefgh'].map((letter, i) => (covered(i) ? letter.toUpperCase() : letter)).join(''),
      );
    }),
  );
});

test('control characters are spelt out, and ordinary text is left alone', () => {
  expect(neutralise('\x1b[2J\x9b\x07\r\u202e')).toBe('\\u001b[2J\\u009b\\u0007\\u000d\\u202e');
  expect(neutralise('a\tb\r\n👩‍💻 שלום')).toBe('a\tb\n👩‍💻 שלום');
});

test('a post reads the same with and without colour', () => {
  const post = ['you\nfool\x1b', [{ start: 4, end: 9, label: 'insult\x07', score: 0.912 }]];
  const plain = 'you\n| [fool\\u001b]\n  4-9 "fool\\u001b" insult\\u0007 0.91\n';
  expect(renderPost(...post, false)).toBe(plain);
  expect(renderPost(...post, true)).toContain('\x1b[31m');
  expect(
    renderPost(...post, true)
      .replaceAll('\x1b', '~')
      .replace(/~\[\d+m/g, ''),
  ).toBe(plain);
  expect(renderPost('[fine]', [], false)).toBe('[fine]\n  no spans\n');
});

const judged = (flagged, toxicity, identityAttack) => ({
  flagged,
  attributes: { toxicity, severeToxicity: toxicity, insult: 0.1, identityAttack },
});

test('a terminal shows a flag that has no span, with its strongest specific attribute', () => {
  expect(renderPost('Hm.', [], false, judged(true, 0.9, 0.7))).toBe(
    'Hm.\n  no spans\n  flagged: toxicity 0.90, identity attack 0.70\n',
  );
  expect(renderPost('Hm.', [], false, judged(false, 0.2, 0))).toBe('Hm.\n  no spans\n  not flagged\n');
});

const outline = async (...given) =>
  (await collect(renderPage(...given)))
    .join('')
    .split('<body>')[1]
    .match(/(?<=<h2>)[^<]*(?= <)|#\d+|(?<=<b>)[^<]*/g);

test('a page counts and ranks by verdicts, where rows have them', async () => {
  const spans = [{ start: 0, end: 1, score: 0.99 }];
  const rows = [
    { text: 'a', spans: [], verdict: judged(false, 0.7, 0) },
    { text: 'a', spans, verdict: judged(true, 0.6, 0) },
    { text: 'a', spans: [], verdict: judged(true, 0.5, 0.8), index: 5 },
  ];
  expect(await outline(rows)).toEqual([
    '2 of 3 rows flagged',
    ...['#5', 'flagged: identity attack 0.80, toxicity 0.50'],
    ...['#1', 'flagged: toxicity 0.60, insult 0.10'],
    ...['#0', 'not flagged'],
  ]);
  expect(await outline([])).toEqual(['0 of 0 rows flagged']);
});

test.each([
  { rows: 2, characters: 1e9 },
  { rows: 99, characters: 1500 },
])('a page is sorted in parts past %j', async (part) => {
  const rows = [[], [{ start: 0, end: 1 }], []].map((spans) => ({ text: 'a'.repeat(1000), spans }));
  expect(await outline(rows, part)).toEqual([
    ...['1 of 2 rows flagged, from #0 to #1', '#1', 'flagged', '#0'],
    ...['0 of 1 row flagged, from #2 to #2', '#2'],
  ]);
});

test('scores have a table of labels only when the gold has labels', () => {
  const render = (span) => renderScores(scoreSpans([{ text: 'ab', spans: [span] }], [[span]]));
  expect(render({ start: 0, end: 1 })).not.toContain('Micro');
  expect(render({ start: 0, end: 1, label: 'PER' })).toMatch(/PER +1\.0000 +1\.0000 +1\.0000 +1\n/);
});
