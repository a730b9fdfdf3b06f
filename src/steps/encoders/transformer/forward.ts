// One pass of some windows through a transformer.
import { noise } from '../../../backends/noise.js';
import { activate, add, linear, normalize, scale } from '../../../backends/ops.js';
import type { Node, Tape } from '../../../backends/tape.js';
import type { Random } from '../../../kernels/random.js';
import type { Window } from '../../../preprocess/subwords/windows.js';
import type { Parameter } from '../../parameter.js';
import { type Attention, attend, layOutWindows } from './attention.js';
import type { Dense, Layer, Network, Norm, Relative } from './network.js';
import { distanceRows, distanceScores, segmentScores } from './relative.js';

type Drop = (x: Node, rate: number) => Node;

function dense(x: Node, { weight, bias, inputsFirst }: Dense): Node {
  return linear(x, weight.read(x.tape, [weight.shape[0], weight.rowWidth]), bias?.read(x.tape), !inputsFirst);
}

const norm = (x: Node, { weight, bias, epsilon }: Norm): Node =>
  normalize(x, weight.read(x.tape), bias.read(x.tape), epsilon);

/**
 * The last so many hidden states, or those at these depths, the embeddings' being 0. `windows` go from longest to shortest.
 * `random` is given in training. Frozen parts run as in prediction, without dropout.
 */
export function hiddenStates(
  tape: Tape,
  { architecture, words, absolute, layers }: Network,
  windows: readonly Window[],
  wanted: number | readonly number[],
  random?: Random,
): Node[] {
  const { heads, width, dropout: rates, relative } = architecture;
  const activation = architecture.activation.startsWith('gelu_') ? 'geluTanh' : (architecture.activation as 'gelu');
  const packed = (read: (window: Window) => Iterable<number>): Int32Array =>
    new Int32Array(windows.flatMap((window) => [...read(window)]));
  const typeIds = packed((window) => window.typeIds);
  const lengths = windows.map(({ ids }) => ids.length);
  const layout = layOutWindows(tape, lengths, heads);
  const sinusoids = relative && tape.constant(distanceRows(lengths[0], width, relative.clamp));

  const embeddings = (drop: Drop): Node => {
    const own = words.rows(
      tape,
      packed(({ ids }) => ids),
    );
    if (!absolute) return drop(own, rates.embedding);
    const positions = packed(({ ids }) => ids.map((_, at) => absolute.first + at));
    const placed = add(own, absolute.positions.rows(tape, positions));
    const sum = absolute.types ? add(placed, absolute.types.rows(tape, typeIds)) : placed;
    const x = drop(norm(sum, absolute.norm), rates.embedding);
    return absolute.projection ? dense(x, absolute.projection) : x;
  };

  const relativeTerms = (plain: Node, weights: Relative, table: Node): Pick<Attention, 'queries' | 'moreScores'> => {
    const [queries, forDistance, forSegment] = [weights.contentBias, weights.distanceBias, weights.segmentBias].map(
      (bias) => add(plain, bias.read(tape, [width])),
    );
    const [distances, segments] = [dense(table, weights.distances), weights.segments.read(tape, [2, width])];
    return {
      queries,
      moreScores: (bucket) => [
        distanceScores(forDistance, distances, bucket),
        segmentScores(forSegment, segments, typeIds, bucket),
      ],
    };
  };

  const encode = (drop: Drop, layer: Layer, input: Node): Node => {
    const [queries, keys, values] = [layer.query, layer.key, layer.value].map((weights) => dense(input, weights));
    const terms =
      layer.relative && sinusoids && relativeTerms(queries, layer.relative, drop(sinusoids, rates.embedding));
    const attended = attend({ queries, keys, values, ...terms, drop: (x) => drop(x, rates.attention) }, layout);
    const x = norm(add(drop(dense(attended, layer.attended), rates.attended), input), layer.attentionNorm);
    const inner = drop(activate(dense(x, layer.expand), activation), rates.inner);
    return norm(add(drop(dense(inner, layer.contract), rates.output), x), layer.outputNorm);
  };

  const part = ({ trainable }: Parameter, compute: (drop: Drop) => Node): Node =>
    tape.scope(() =>
      compute((x, rate) => (random && trainable && rate > 0 ? scale(x, (k) => noise(k, x, rate, random)) : x)),
    );

  const states = [part(words, embeddings)];
  for (const layer of layers)
    states.push(part(layer.query.weight, (drop) => encode(drop, layer, states[states.length - 1])));
  return typeof wanted === 'number' ? states.slice(-wanted) : wanted.map((depth) => states[depth]);
}
