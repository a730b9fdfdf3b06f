// One pass of some windows through a transformer.
import { noise } from '../../../backends/noise.js';
import { activate, add, gather, linear, multiply, normalize, reshape, scale } from '../../../backends/ops.js';
import type { Node, Tape } from '../../../backends/tape.js';
import type { Random } from '../../../kernels/random.js';
import type { Window } from '../../../preprocess/subwords/windows.js';
import type { Parameter } from '../../parameter.js';
import { type Attention, attend, attendAtOnce, layOutWindows } from './attention.js';
import { withLearnedBias, withReach } from './distance-bias.js';
import type { Dense, Layer, Network, Norm, Relative } from './network.js';
import { distanceRows, distanceScores, segmentScores } from './relative.js';
import { rotation } from './rotary.js';

type Drop = (x: Node, rate: number) => Node;

function dense(x: Node, { weight, bias, inputsFirst }: Dense): Node {
  return linear(x, weight.on(x.tape, [weight.shape[0], weight.rowWidth]), bias?.on(x.tape), !inputsFirst);
}

const norm = (x: Node, weights: Norm | undefined): Node =>
  weights ? normalize(x, weights.weight.on(x.tape), weights.bias?.on(x.tape), weights.epsilon) : x;

/** Cuts the rows into parts of this width. */
function split(x: Node, width: number): Node[] {
  if (x.width === width) return [x];
  const [parts, pieces] = [x.width / width, reshape(x, width)];
  return Array.from({ length: parts }, (_, part) =>
    gather(
      pieces,
      new Int32Array(x.rows).map((_, row) => row * parts + part),
    ),
  );
}

/**
 * The last so many hidden states, or those at these depths, the embeddings' being 0. `windows` go from longest to shortest.
 * `random` is given in training. Frozen parts run as in prediction, without dropout. `from` is a state to go on from.
 */
export function hiddenStates(
  tape: Tape,
  { architecture, words, absolute, embeddingNorm, projection, distanceBias, layers, finalNorm }: Network,
  windows: readonly Window[],
  wanted: number | readonly number[],
  random?: Random,
  from?: { depth: number; state: Node },
): Node[] {
  const { heads, width, innerWidth, dropout: rates, relative, rotary } = architecture;
  const activation = architecture.activation.startsWith('gelu_') ? 'geluTanh' : (architecture.activation as 'gelu');
  const packed = (read: (window: Window) => Iterable<number>): Int32Array =>
    new Int32Array(windows.flatMap((window) => [...read(window)]));
  const typeIds = packed((window) => window.typeIds);
  const lengths = windows.map(({ ids }) => ids.length);
  const positions = packed(({ ids }) => ids.map((_, at) => (absolute?.first ?? 0) + at));
  const atOnce = tape.kernels.attention && !(tape.recording || random || distanceBias || relative || rotary);
  const unbiased = layOutWindows(tape, atOnce ? [] : lengths, heads);
  const layout = distanceBias ? withLearnedBias(unbiased, distanceBias.on(tape)) : unbiased;
  // Layers of one kind share these, so they are made outside any layer's scope.
  const kinds = new Map(
    [...new Set(rotary)].map((kind) => [
      kind,
      { turn: rotation(tape, positions, width, heads, kind.theta), layout: withReach(tape, layout, kind.reach) },
    ]),
  );
  const sinusoids = relative && tape.constant(distanceRows(lengths[0], width, relative.clamp));

  const embeddings = (drop: Drop): Node => {
    const own = words.rows(
      tape,
      packed(({ ids }) => ids),
    );
    const placed = absolute ? add(own, absolute.positions.rows(tape, positions)) : own;
    const sum = absolute?.types ? add(placed, absolute.types.rows(tape, typeIds)) : placed;
    const x = drop(norm(sum, embeddingNorm), rates.embedding);
    return projection ? dense(x, projection) : x;
  };

  const relativeTerms = (plain: Node, weights: Relative, table: Node): Pick<Attention, 'queries' | 'moreScores'> => {
    const [queries, forDistance, forSegment] = [weights.contentBias, weights.distanceBias, weights.segmentBias].map(
      (bias) => add(plain, bias.on(tape, [width])),
    );
    const [distances, segments] = [dense(table, weights.distances), weights.segments.on(tape, [2, width])];
    return {
      queries,
      moreScores: (bucket) => [
        distanceScores(forDistance, distances, bucket),
        segmentScores(forSegment, segments, typeIds, bucket),
      ],
    };
  };

  const attention = (drop: Drop, index: number, x: Node): Node => {
    const layer = layers[index];
    const kind = rotary && kinds.get(rotary[index]);
    const [plainQueries, plainKeys, values] = layer.inputs.flatMap((weights) => split(dense(x, weights), width));
    if (atOnce) return dense(attendAtOnce([plainQueries, plainKeys, values], lengths, heads), layer.attended);
    const [queries, keys] = [plainQueries, plainKeys].map((each) => kind?.turn(each) ?? each);
    const terms =
      layer.relative && sinusoids && relativeTerms(queries, layer.relative, drop(sinusoids, rates.embedding));
    const attended = attend(
      { queries, keys, values, ...terms, drop: (x) => drop(x, rates.attention) },
      kind?.layout ?? layout,
    );
    return drop(dense(attended, layer.attended), rates.attended);
  };

  const feedForward = (drop: Drop, layer: Layer, x: Node): Node => {
    const [expanded, gate] = split(dense(x, layer.expand), innerWidth);
    const inner = activate(expanded, activation);
    return drop(dense(drop(gate ? multiply(inner, gate) : inner, rates.inner), layer.contract), rates.output);
  };

  const residual = (x: Node, weights: Norm | undefined, block: (x: Node) => Node): Node =>
    finalNorm ? add(block(norm(x, weights)), x) : norm(add(block(x), x), weights);

  const encode = (drop: Drop, index: number, input: Node): Node => {
    const layer = layers[index];
    const attended = residual(input, layer.attentionNorm, (x) => attention(drop, index, x));
    const output = residual(attended, layer.outputNorm, (x) => feedForward(drop, layer, x));
    return index === layers.length - 1 ? norm(output, finalNorm) : output;
  };

  const part = ({ trainable }: Parameter, compute: (drop: Drop) => Node): Node =>
    tape.scope(() =>
      compute((x, rate) => (random && trainable && rate > 0 ? scale(x, (k) => noise(k, x, rate, random)) : x)),
    );

  const states: Node[] = [];
  states[from?.depth ?? 0] = from?.state ?? part(words, embeddings);
  const deepest = typeof wanted === 'number' ? layers.length : Math.max(...wanted);
  for (let index = states.length - 1; index < deepest; index++)
    states.push(part(layers[index].attended.weight, (drop) => encode(drop, index, states[index])));
  return typeof wanted === 'number' ? states.slice(-wanted) : wanted.map((depth) => states[depth]);
}
