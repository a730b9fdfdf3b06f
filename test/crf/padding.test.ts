// Padding in every method, in each form that a runtime gives it, and a CRF that is copied.
import fc from 'fast-check';
import { BiaffineSpanDecoder, Crf, schemeTags } from 'toxspan';
import { expect, test } from 'vitest';
import { SCHEMES } from '../../src/tagging/schemes.js';
import { enumerate, solvable } from './enumerate.js';

const big = (list) => BigInt64Array.from(list, BigInt);
const tensor = (list, ...dims) => ({ data: big(list), dims });
const FORMS = [
  (list) => list,
  (list) => list.map(BigInt),
  big,
  (list) => tensor(list, list.length),
  (list) => tensor(list, 1, list.length),
];

test('each method gives a padded sequence what it gives the real tokens alone', () => {
  const gaps = fc.array(fc.nat(2), { minLength: 8, maxLength: 8 });
  fc.assert(
    fc.property(
      solvable,
      gaps,
      fc.constantFrom(...FORMS),
      fc.boolean(),
      fc.boolean(),
      (problem, gap, form, holes, batch) => {
        const { options, emissions, paths } = problem;
        const { path, spans } = paths[0];
        const crf = new Crf(options);
        const pad = (items, filler) => [
          ...items.flatMap((item, t) => [...Array(holes ? gap[t] : 0).fill(filler), item]),
          ...Array(gap[7]).fill(filler),
        ];
        const mask = pad(
          path.map(() => 1),
          0,
        );
        const rows = pad(
          emissions,
          options.tags.map(() => Number.NaN),
        );
        const padded = batch ? [rows] : rows;
        const padding = holes ? { mask: form(mask) } : { lengths: form([path.length]) };
        for (const method of ['viterbi', 'logPartition', 'entropy'])
          expect(crf[method](padded, padding)).toEqual(crf[method](emissions));
        expect(crf.nBest(padded, 3, padding)).toEqual(crf.nBest(emissions, 3));
        expect(crf.sample(padded, { seed: 1, ...padding })).toEqual(crf.sample(emissions, { seed: 1 }));
        for (const tags of [path, pad(path, -100)]) {
          expect(crf.logLikelihood(padded, form(tags), padding)).toBe(crf.logLikelihood(emissions, path));
          expect(crf.loss(padded, form(tags), padding).loss).toBe(crf.loss(emissions, path).loss);
        }
        const places = [...mask.keys()].filter((at) => mask[at]);
        for (const span of spans) {
          const moved = { ...span, startToken: places[span.startToken], endToken: places[span.endToken - 1] + 1 };
          expect(crf.spanProbability(padded, moved, padding)).toBe(crf.spanProbability(emissions, span));
        }
      },
    ),
    { numRuns: 150 },
  );
});

const bio = new Crf({ tags: ['O', 'B', 'I'], scheme: 'BIO' });
const rows = [
  [0, 2, 0],
  [0, 0, 3],
  [1, 0, 0],
];

test('a batch takes tensors, flat lists and rows of bigints', () => {
  const [mask, targets] = [
    [1, 1, 0, 1, 0, 0],
    [1, 2, -100, 0, -100, -100],
  ];
  const expected = bio.loss([rows, rows], [[1, 2], [0]], { lengths: [2, 1], weights: [1, 2] });
  for (const form of [big, (list) => tensor(list, 2, 3), (list) => [big(list.slice(0, 3)), big(list.slice(3))]])
    expect(bio.loss([rows, rows], form(targets), { mask: form(mask), weights: tensor([1, 2], 2) })).toEqual(expected);
  expect(bio.viterbi(rows, { lengths: 1 }).path).toEqual([1]);
  expect(bio.viterbi(rows, { mask: [[true, false, false]] }).path).toEqual([1]);
});

test.each([
  [() => bio.viterbi([rows, rows]), /one sequence.*\[2, 3, 3\]; viterbiBatch/],
  [() => bio.viterbi(rows, { mask: big([1, 2, 0]) }), /mask\[1\] must be 0, 1 or a boolean, but is 2/],
  [() => bio.viterbiBatch([rows, rows], { mask: tensor([1, 1, 1, 1, 0, 0], 3, 2) }), /shape \[2, length\].*\[3, 2\]/],
  [() => bio.viterbi(rows, { mask: tensor([1, 1], 1, 3) }), /2 values, which do not fill/],
  [() => bio.spanProbability(rows, { startToken: 0, endToken: 3 }, { mask: [1, 1, 0] }), /\[0, 3\) is not a span/],
  [() => bio.spanProbability(rows, { startToken: 0, endToken: 3 }, { lengths: 2 }), /\[0, 3\) is not a span/],
  [() => new BiaffineSpanDecoder().decode([[[[0, 1]]], [[[0, 1]]]]), /a batch must hold one text/],
])('wrong padding %# is refused', (call, message) => expect(call).toThrow(message));

test('tags are refused if and only if one of them lies on no path', () => {
  const tagSets = fc.constantFrom(...SCHEMES).chain((scheme) =>
    fc.record({
      scheme: fc.constant(scheme),
      tags: fc.subarray(schemeTags(scheme, ['x', 'y']), { minLength: 1 }),
    }),
  );
  fc.assert(
    fc.property(tagSets, ({ scheme, tags }) => {
      const zeros = tags.map(() => 0);
      const options = { tags, scheme, transitions: tags.map(() => zeros), start: zeros, end: zeros };
      const paths = [1, 2, 3].flatMap((length) => enumerate(options, Array(length).fill(zeros)).paths);
      const make = expect(() => new Crf(options));
      if (new Set(paths.flatMap(({ path }) => path)).size === tags.length) make.not.toThrow();
      else make.toThrow(/no span in \w+ can be written/);
    }),
  );
  expect(() => new Crf({ tags: ['O', 'B-PER', 'I-PER'], scheme: 'BIOES' })).toThrow('["B-PER", "I-PER"]');
});

test('a CRF shows its weights, and keeps them through JSON, a spread and a structured clone', () => {
  fc.assert(
    fc.property(solvable, ({ options: { tags, scheme, start, ...rest }, emissions }) => {
      const crf = new Crf({ tags, scheme, start }).withWeights(rest);
      for (const copy of [crf, JSON.parse(JSON.stringify(crf)), { ...crf }, structuredClone(crf)]) {
        expect({ ...new Crf(copy) }).toEqual({ tags, scheme, start, ...rest });
        expect(new Crf(copy).nBest(emissions, 3)).toEqual(crf.nBest(emissions, 3));
      }
    }),
    { numRuns: 40 },
  );
  bio.start[0] = 9;
  expect(bio.start).toEqual([0, 0, 0]);
});
