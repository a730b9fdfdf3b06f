import fc from 'fast-check';
import { expect, test } from 'vitest';
import { idsOf } from '../../src/display/ids.js';
import { neutralise } from '../../src/display/neutralise.js';
import { renderPost } from '../../src/display/post.js';
import { renderScores } from '../../src/display/terminal.js';
import { describeVerdict } from '../../src/display/verdict.js';
import { visible } from '../../src/display/visible.js';
import { scoreSpans } from '../../src/metrics/index.js';
import { toSegments } from '../../src/spans/segments.js';
import { given } from '../detector/given.js';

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
  const post = { text: 'you\nfool\x1b', spans: [{ start: 4, end: 9, label: 'insult\x07', score: 0.912 }] };
  const plain = 'you\n| [fool\\u001b]\n  4-9 "fool\\u001b" insult\\u0007 0.91\n';
  expect(renderPost(post)).toBe(plain);
  expect(renderPost(post, { colour: true })).toContain('\x1b[31m');
  expect(
    renderPost(post, { colour: true })
      .replaceAll('\x1b', '~')
      .replace(/~\[\d+m/g, ''),
  ).toBe(plain);
  expect(renderPost({ text: '[fine]', spans: [] })).toBe('[fine]\n  no spans\n');
});

const { analyze } = given();

test.each([
  ['fine', {}, 'not flagged', ['no spans']],
  ['fine kettle', { block: ['kettle'] }, 'flagged: block list', ['5-11 "kettle" other 1.00', 'flagged: block list']],
  [
    'deadmeat',
    { policy: { toxicity: false, insult: false, threat: 0.05 } },
    'flagged: threat 0.70',
    ['0-8 "deadmeat" threat 0.90', 'flagged: threat 0.70'],
  ],
  ['привет', {}, 'not judged: another language', ['0-6 "привет" not judged: another language']],
  ['fine @carol', {}, 'not flagged; not judged: a mention', ['no spans', '5-11 "@carol" not judged: a mention']],
  [
    '<b>fo</b>ol<!--hush-->',
    { markup: 'html' },
    'flagged: insult 0.80, toxicity 0.90; not judged: hidden markup',
    ['3-11 "fool" insult 0.90', '15-21 "hush--" not judged: hidden markup', 'flagged: insult 0.80, toxicity 0.90'],
  ],
])('%j with %j reads %j', (text, options, line, lines) => {
  const verdict = analyze(text, options);
  expect(describeVerdict(verdict)).toBe(line);
  const shown = renderPost({ text, spans: verdict.spans, verdict }, { markup: options.markup });
  expect(shown.split('\n').slice(1, -1)).toEqual(lines.map((each) => `  ${each}`));
});

test('in markup, each word is quoted and placed as a visitor reads it', () => {
  const piece = fc.constantFrom(
    'fool',
    'fo<b>ol</b>',
    '&#102;ool',
    '<i title="fool">x</i>',
    '<p>',
    '<br>',
    '🙂',
    '<!--a-->',
  );
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom('html', 'markdown'), (pieces, markup) => {
      const source = pieces.join(' , ');
      const { spans, words } = analyze(source, { markup });
      const { text, place, quote } = visible(source, markup);
      const fools = quote(spans).join(' ').match(/\S+/g) ?? [];
      expect(fools).toEqual(text.match(/fool/g) ?? []);
      expect(place(spans).flatMap(({ start, end }) => text.slice(start, end).match(/\S+/g) ?? [])).toEqual(fools);
      expect(quote(words)).toHaveLength(words.length);
    }),
    { seed: 1 },
  );
});

test('ids are known by their names, and other words that end like them are not', () => {
  const ids = [
    'id',
    '_id',
    'Comment ID',
    'postId',
    'commentid',
    'MESSAGEID',
    'uuid',
    'key',
    'permalink',
    'comment_url',
  ];
  const fields = Object.fromEntries([...ids, 'paid', 'valid', 'monkey', 'android', 'Ref'].map((name) => [name, 0]));
  expect(idsOf({ fields: { ...fields, user_id: null } }, 'ref').map(([name]) => name)).toEqual(['Ref', ...ids]);
});

test('scores have a table of labels only when the gold has labels', () => {
  const render = (span) => renderScores(scoreSpans([{ text: 'ab', spans: [span] }], [[span]]));
  expect(render({ start: 0, end: 1 })).not.toContain('Micro');
  expect(render({ start: 0, end: 1, label: 'PER' })).toMatch(/PER +1\.0000 +1\.0000 +1\.0000 +1\n/);
});
