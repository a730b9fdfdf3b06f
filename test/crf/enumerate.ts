// A CRF by brute force: every path, scored one by one.
import fc from 'fast-check';
import { expect } from 'vitest';
import { schemeTags, tagsToTokenSpans, tokenSpansToTags } from '../../src/tagging/index.js';
import { SCHEMES } from '../../src/tagging/schemes.js';

const mild = fc.integer({ min: -3000, max: 3000 }).map((n) => n / 1000);
const sparse = fc.oneof({ arbitrary: mild, weight: 6 }, fc.constant(-Infinity));
// On both sides of each point at which a scaled probability underflows, or a guard against that sets in.
const steep = fc.oneof(mild, fc.integer({ min: -199, max: 0 }), fc.integer({ min: -800, max: 0 }));
const extreme = fc.oneof(sparse, fc.constantFrom(1e4, -1e4, 9999.5, -9999.5));
const list = (item, length) => fc.array(item, { minLength: length, maxLength: length });

const tagSets = fc.oneof(
  fc.integer({ min: 1, max: 21 }).map((size) => ({ tags: Array.from({ length: size }, (_, tag) => `t${tag}`) })),
  fc
    .tuple(fc.constantFrom(...SCHEMES), fc.constantFrom([], ['x', 'y']))
    .map(([scheme, labels]) => ({ scheme, tags: schemeTags(scheme, labels) })),
);

/** `{ options, emissions, paths, logPartition }`, where `paths` has every possible path, best first. */
export const problems = fc
  .tuple(tagSets, fc.constantFrom(mild, sparse, steep, extreme), fc.constantFrom(mild, sparse, steep, extreme))
  .chain(([{ tags, scheme }, weight, emission]) => {
    const row = list(weight, tags.length);
    const maxLength = Math.min(7, Math.floor(Math.log(800) / Math.log(tags.length)));
    return fc.record({
      options: fc.record({
        tags: fc.constant(tags),
        scheme: fc.constant(scheme),
        transitions: list(row, tags.length),
        start: row,
        end: row,
      }),
      emissions: fc.array(list(emission, tags.length), { minLength: 1, maxLength }),
    });
  })
  .map(({ options, emissions }) => ({ options, emissions, ...enumerate(options, emissions) }));

export const solvable = problems.filter(({ paths }) => paths.length > 0);

/** A path is valid if it is how the scheme writes its own spans. IOB1 and the rest need no rule of their own here. */
function spansOf({ tags, scheme }, path) {
  const names = path.map((tag) => tags[tag]);
  const spans = tagsToTokenSpans(names, { scheme });
  return `${tokenSpansToTags(path.length, spans, { scheme })}` === `${names}` ? spans : undefined;
}

export function logSum(scores) {
  const top = Math.max(...scores);
  return top + Math.log(sum(scores.map((score) => Math.exp(score - top))));
}

export const sum = (values) => values.reduce((a, b) => a + b, 0);

export function enumerate(options, emissions) {
  const { tags, scheme, transitions, start, end } = options;
  const scored = emissions
    .reduce((paths) => paths.flatMap((path) => tags.map((_, tag) => [...path, tag])), [[]])
    .map((path) => ({
      path,
      spans: scheme ? spansOf(options, path) : [],
      score:
        sum(path.map((tag, t) => emissions[t][tag] + (t ? transitions[path[t - 1]][tag] : start[tag]))) +
        end[path.at(-1)],
    }))
    .filter(({ spans, score }) => spans && score > -Infinity)
    .sort((a, b) => b.score - a.score);
  const logPartition = logSum(scored.map(({ score }) => score));
  return { logPartition, paths: scored.map((path) => ({ ...path, probability: Math.exp(path.score - logPartition) })) };
}

/** Equal to within `tolerance`, relative for values above 1. */
export function expectClose(actual, expected, tolerance = 1e-9) {
  const [found, wanted] = [actual, expected].map((value) => (typeof value === 'number' ? [value] : [...value]));
  expect(found.length).toBe(wanted.length);
  const at = wanted.findIndex((value, i) => !(Math.abs(found[i] - value) <= tolerance * Math.max(1, Math.abs(value))));
  if (at >= 0) expect.fail(`at ${at}: ${found[at]} is not close to ${wanted[at]}`);
}
