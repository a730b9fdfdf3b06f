import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scoreEntities, scoreTags } from '../../src/metrics/index.js';
import { tagsToTokenSpans } from '../../src/tagging/index.js';

const cases = JSON.parse(readFileSync(new URL('fixtures/seqeval.json', import.meta.url), 'utf8')).map((item) => ({
  ...item,
  sides: [item.gold, item.predicted].map((side) => side.map((tags) => tags.split(' ').filter(Boolean))),
}));

function expectReport({ labels, micro, macro, weighted }, report) {
  const row = ({ precision, recall, f1, gold = micro.gold }) =>
    [precision, recall, f1, gold].map((x) => expect.closeTo(x, 9));
  expect(report).toEqual({
    ...Object.fromEntries(Object.entries(labels).map(([label, scores]) => [label || '_', row(scores)])),
    'micro avg': row(micro),
    'macro avg': row(macro),
    'weighted avg': row(weighted),
  });
}

describe('scoreTags', () => {
  test.each(cases)("agrees with seqeval's default mode on $seqeval (%#)", ({ sides, default: report }) => {
    expectReport(scoreTags(...sides), report);
  });

  test.each(cases.filter(({ scheme }) => scheme))('agrees with strict seqeval on $seqeval (%#)', (item) => {
    expectReport(scoreTags(...item.sides, { scheme: item.scheme, strict: true }), item.strict);
  });

  test('an orphan I is right only when read leniently', () => {
    expect(scoreTags([['B', 'I']], [['I', 'I']], { scheme: 'BIO', strict: true }).micro.f1).toBe(0);
    expect(scoreTags([['B', 'I']], [['I', 'I']]).micro.f1).toBe(1);
  });

  test('an entity does not run on into the next sentence', () => {
    expect(scoreTags([['I'], ['I']], [['I'], ['O']], { scheme: 'IO', strict: true }).micro).toMatchObject({
      gold: 2,
      correct: 1,
    });
  });

  test('a label may have any name', () => {
    expect(Object.keys(scoreTags([['B-__proto__']], [['B-constructor']]).labels)).toEqual(['__proto__', 'constructor']);
  });

  test.each([
    [[['O']], [], {}, 'gold has 1 entries, but predicted has 0'],
    [[[], ['O']], [[], ['O', 'O']], {}, /sentence 1: .*gold has 1 entries, but predicted has 2/],
    [['B', 'I'], ['B', 'I'], {}, /sentence 0: .*must both be arrays/],
    [[['PER']], [['O']], {}, 'sentence 0: "PER" is not a tag'],
    [[['S']], [['O']], { scheme: 'BIO' }, '"S" is not a tag of BIO'],
    [[], [], { strict: true }, 'scheme must be one of'],
    [[], [], { mode: 'strict' }, 'unknown option "mode"'],
  ])('refuses %j against %j with %j', (gold, predicted, options, message) => {
    expect(() => scoreTags(gold, predicted, options)).toThrow(message);
  });
});

describe('scoreEntities', () => {
  test.each(cases)('agrees with seqeval on the spans of $seqeval tags (%#)', ({ sides, default: report }) => {
    const toSpans = (tags) =>
      tagsToTokenSpans(tags, { scheme: 'BIO' }).map((span) => ({
        start: span.startToken,
        end: span.endToken,
        label: span.label,
      }));
    expectReport(scoreEntities(...sides.map((side) => side.map(toSpans))), report);
  });

  test('counts nested spans apart, and a repeated span once', () => {
    const outer = { start: 0, end: 9, label: 'ORG' };
    const inner = { start: 0, end: 4, label: 'LOC' };
    const { micro } = scoreEntities([[outer, inner]], [[inner, inner, { ...outer, label: 'LOC' }]]);
    expect(micro).toEqual({ precision: 0.5, recall: 0.5, f1: 0.5, gold: 2, predicted: 2, correct: 1 });
  });

  test('ignores labels only when no gold post has any', () => {
    const span = { start: 0, end: 4 };
    const labelled = { ...span, label: 'insult' };
    expect(scoreEntities([[span]], [[labelled]]).micro.f1).toBe(1);
    expect(scoreEntities([[span], [labelled]], [[labelled], [labelled]]).micro.f1).toBe(0.5);
  });
});
