// The CRF's loss with gradients, and Viterbi, against pytorch-crf, without constraints and under a scheme.
import { deepStrictEqual } from 'node:assert';
import { Crf } from '../../src/crf/index.js';
import { canFollow, schemeTags } from '../../src/tagging/schemes.js';
import { assertClose, compare, normals } from '../harness.js';

const [BATCH, LENGTH] = [32, 50];

for (const [tagScheme, labels] of [
  ['BIO', 'a'],
  ['BIO', 'abcd'],
  ['BIOES', 'abcdefghi'],
] as const) {
  const tags = schemeTags(tagScheme, [...labels]);
  const size = tags.length;
  for (const scheme of [undefined, tagScheme]) {
    const limit = (score: number, from?: string, to?: string): number =>
      !scheme || canFollow(scheme, from, to) ? score : -Infinity;
    const transitions = normals(size * size, 1).map((score, at) =>
      limit(score, tags[Math.floor(at / size)], tags[at % size]),
    );
    const start = normals(size, 2).map((score, at) => limit(score, undefined, tags[at]));
    const end = normals(size, 3).map((score, at) => limit(score, tags[at], undefined));
    const weights = { transitions: { data: transitions, shape: [size, size] }, start, end };
    const crf = new Crf({ tags, scheme, ...weights });
    const emissions = { data: normals(BATCH * LENGTH * size, 4, 2), shape: [BATCH, LENGTH, size] };
    const targets = crf.sample({ data: normals(LENGTH * size, 5), shape: [LENGTH, size] }, { seed: 6, count: BATCH });
    const input = { shape: emissions.shape, emissions: emissions.data, transitions, start, end };
    const shape = `${BATCH} x ${LENGTH}, ${size} tags${scheme ? `, ${scheme}` : ''}`;

    await compare({
      work: `CRF loss and gradients, ${shape}`,
      peer: 'pytorch-crf',
      goal: 10,
      // As in training, each call has new weights to take in.
      ours: () => crf.withWeights(weights).loss(emissions, targets),
      theirs: { python: 'crf.loss', input: { ...input, targets } },
      agree: ({ loss, gradients }, theirs: number[][]) =>
        assertClose([loss, ...Object.values(gradients).map(({ data }) => data)], theirs, 1e-3),
    });
    await compare({
      work: `Viterbi, ${shape}`,
      peer: 'pytorch-crf',
      goal: 10,
      ours: () => crf.viterbiBatch(emissions),
      theirs: { python: 'crf.viterbi', input },
      agree: (ours, theirs) =>
        deepStrictEqual(
          ours.map(({ path }) => path),
          theirs,
        ),
    });
  }
}
