// The four schemes of SemEval-2013, against nervaluate.
import { readFileSync } from 'node:fs';
import { pairedBootstrap, scoreEntities, scoreSpans } from 'toxspan';
import { describe, expect, test } from 'vitest';

const cases = JSON.parse(readFileSync(new URL('fixtures/nervaluate.json', import.meta.url), 'utf8'));
const spans = (posts) => posts.map((post) => post.map(([start, end, label]) => ({ start, end, label })));
const inTokens = (posts) =>
  posts.map((post) => post.map(([startToken, endToken, label]) => ({ startToken, endToken, label })));

describe.each(['strict', 'exact', 'partial', 'type'] as const)('%s', (match) => {
  const comparable = cases.filter(({ nested }) => !(nested && match === 'strict'));

  test.each(comparable)('equals nervaluate (nested: $nested, %#)', ({ gold, predicted, scores }) => {
    const result = scoreEntities(spans(gold), spans(predicted), { match });
    const rows = Object.entries({ micro: result.micro, ...result.labels }).map(([name, { precision, recall, f1 }]) => [
      name,
      [precision, recall, f1].map((value) => expect.closeTo(value, 12)),
    ]);
    expect(scores[match]).toEqual(Object.fromEntries(rows));
    expect(scoreEntities(inTokens(gold), inTokens(predicted), { match })).toEqual(result);
  });

  test('scoreSpans and the bootstrap match alike', () => {
    const [gold, predicted] = [spans(cases[0].gold), spans(cases[0].predicted)];
    const examples = gold.map((list) => ({ text: 'x'.repeat(20), spans: list }));
    const f1 = cases[0].scores[match].micro[2];
    expect(scoreSpans(examples, predicted, { match }).entityF1).toBeCloseTo(f1, 12);
    expect(pairedBootstrap(examples, predicted, gold, { match, samples: 1 }).difference).toBeCloseTo(f1 - 1, 12);
  });
});

test('under strict, a wrong prediction does not use up the entity of a right one', () => {
  const right = { start: 0, end: 4, label: 'a' };
  expect(scoreEntities([[right]], [[{ ...right, end: 9 }, right]]).micro.correct).toBe(1);
});

test.each([
  [[{ start: 0, end: 1 }], { mach: 'type' }, 'unknown option "mach"'],
  [[{ start: 0, end: 1 }], { match: 'ent_type' }, 'match must be one of strict, exact, partial, type'],
  [[{ startToken: 0, endToken: 1 }], {}, 'predicted[0] counts tokens, but gold[0] counts characters'],
  [[{ start: 0, end: 1, entity_group: 'PER' }], {}, 'rename entity_group to label'],
])('refuses %j with %j', (predicted, options, message) => {
  expect(() => scoreEntities([[{ start: 0, end: 1 }]], [predicted], options)).toThrow(message);
});
