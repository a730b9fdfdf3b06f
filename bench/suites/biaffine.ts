// Greedy biaffine decoding against the same rule in NumPy.
import { BiaffineSpanDecoder } from '../../src/biaffine/index.js';
import { seededRandom } from '../../src/kernels/random.js';
import { assertClose, compare, normals } from '../harness.js';

const CLASSES = 4;

/** Sparse, as from a trained model: class 0 wins but for a short span at one token in five. Dense: it has no lead. */
function scoresOf(length: number, sparse: boolean): Float32Array {
  const scores = normals(length * length * CLASSES, length).map((score, at) =>
    sparse && at % CLASSES === 0 ? score + 12 : score,
  );
  const random = seededRandom(length);
  for (let first = 0; sparse && first < length; first += 5) {
    const last = Math.min(length - 1, first + Math.floor(7 * random()));
    scores[(first * length + last) * CLASSES + 1 + Math.floor((CLASSES - 1) * random())] += 16;
  }
  return scores;
}

for (const length of [50, 500]) {
  for (const [sparse, nested] of [
    [true, false],
    [false, false],
    [false, true],
  ]) {
    const scores = { data: scoresOf(length, sparse), shape: [length, length, CLASSES] };
    const decoder = new BiaffineSpanDecoder({ nested });
    await compare({
      work: `Biaffine decoding, ${length} tokens, ${CLASSES} classes, ${sparse ? 'sparse' : 'dense'}${nested ? ', nested' : ''}`,
      peer: 'NumPy',
      goal: 10,
      ours: () => decoder.decode(scores),
      theirs: { python: 'biaffine.decode', input: { scores: scores.data, shape: scores.shape, nested } },
      agree: (spans, theirs: number[][]) => {
        const columns = (['startToken', 'endToken', 'label', 'score'] as const).map((key) =>
          spans.map((span) => Number(span[key])),
        );
        assertClose(columns, theirs, 1e-6);
      },
    });
  }
}
