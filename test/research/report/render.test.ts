import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scoreSpans } from '../../../src/metrics/index.js';
import { renderPage } from '../../../src/research/report/html.js';
import { neutralise } from '../../../src/research/report/neutralise.js';
import { renderPost, renderScores } from '../../../src/research/report/terminal.js';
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

test('markup in a text or label stays text on the page', async () => {
  const posts = [{ text: '<script>&fool', spans: [{ start: 8, end: 13, label: '"><b>' }] }];
  const page = (await collect(renderPage(posts))).join('');
  expect(page).toContain('&lt;script&gt;<mark title="&quot;&gt;&lt;b&gt;">&amp;fool</mark>');
  expect(page).toMatch(/^<!doctype html>.*<\/html>\n$/s);
});

test('posts keep their numbers when rows are left out', async () => {
  const posts = [0, 2, 3].map((index) => ({ text: 'a', spans: [], index }));
  const page = (await collect(renderPage(posts))).join('');
  expect(page.match(/<li[^>]*>/g)).toEqual(['<li dir="auto">', '<li value="2" dir="auto">', '<li dir="auto">']);
});

test('scores have a table of labels only when the gold has labels', () => {
  const render = (span) => renderScores(scoreSpans([{ text: 'ab', spans: [span] }], [[span]]));
  expect(render({ start: 0, end: 1 })).not.toContain('Micro');
  expect(render({ start: 0, end: 1, label: 'PER' })).toMatch(/PER +1\.0000 +1\.0000 +1\.0000 +1\n/);
});
