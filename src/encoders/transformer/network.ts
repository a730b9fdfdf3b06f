// A transformer's weights, under Hugging Face's names and in its layouts, and the pass through them.
import type { Window } from '../../preprocess/subwords/windows.js';
import type { Parameter } from '../../steps/parameter.js';
import { activate } from './activations.js';
import type { Architecture } from './architecture.js';
import { attend, dotProducts, type Scorer } from './attention.js';
import { type Dense, dense, embed, type Norm, normalize } from './dense.js';
import { dropout } from './dropout.js';
import { distanceRows, type Relative, relativeScorer } from './relative.js';
import type { Rows, Run } from './tape.js';

interface Layer {
  query: Dense;
  key: Dense;
  value: Dense;
  attended: Dense;
  attentionNorm: Norm;
  expand: Dense;
  contract: Dense;
  outputNorm: Norm;
  relative?: Relative;
}

export interface Network {
  architecture: Architecture;
  words: Parameter;
  absolute?: { positions: Parameter; first: number; types?: Parameter; norm: Norm; projection?: Dense };
  layers: Layer[];
}

/** `depth` is 0 for the embeddings and 1 for the first layer. */
export type Declare = (name: string, shape: number[], depth: number) => Parameter;

export function declareNetwork(architecture: Architecture, declare: Declare): Network {
  const { width, heads, innerWidth, epsilon, vocabulary, absolute, relative } = architecture;
  let depth = 0;
  const parameter = (name: string, ...shape: number[]): Parameter => declare(name, shape, depth);
  const linear = (name: string, inputs: number, outputs: number): Dense => ({
    weight: parameter(`${name}.weight`, outputs, inputs),
    bias: parameter(`${name}.bias`, outputs),
  });
  const norm = (name: string, size = width): Norm => ({
    weight: parameter(`${name}.weight`, size),
    bias: parameter(`${name}.bias`, size),
    epsilon,
  });
  const projection = (name: string, inputsFirst = true): Dense =>
    relative ? { weight: parameter(name, width, heads, width / heads), inputsFirst } : linear(name, width, width);
  const layer = (prefix: string): Layer => {
    const [query, key, value, attended, attentionNorm, expand, contract, outputNorm] = architecture.layerNames.map(
      (name) => prefix + name,
    );
    const perHead = (name: string, ...rows: number[]): Parameter =>
      parameter(`${prefix}rel_attn.${name}`, ...rows, heads, width / heads);
    return {
      query: projection(query),
      key: projection(key),
      value: projection(value),
      attended: projection(attended, false),
      attentionNorm: norm(attentionNorm),
      expand: linear(expand, width, innerWidth),
      contract: linear(contract, innerWidth, width),
      outputNorm: norm(outputNorm),
      relative: relative && {
        distances: projection(`${prefix}rel_attn.r`),
        segments: perHead('seg_embed', 2),
        contentBias: perHead('r_w_bias'),
        distanceBias: perHead('r_r_bias'),
        segmentBias: perHead('r_s_bias'),
      },
    };
  };

  const table = (name: string, rows: number): Parameter =>
    parameter(absolute ? `embeddings.${name}s.weight` : `${name}.weight`, rows, absolute?.width ?? width);
  const network: Network = { architecture, words: table('word_embedding', vocabulary), layers: [] };
  network.absolute = absolute && {
    positions: table('position_embedding', absolute.positions),
    first: absolute.first,
    types: absolute.types > 0 ? table('token_type_embedding', absolute.types) : undefined,
    norm: norm('embeddings.LayerNorm', absolute.width),
    projection: absolute.projection ? linear(absolute.projection, absolute.width, width) : undefined,
  };
  const byPrefix = new Map<string, Layer>();
  for (depth = 1; depth <= architecture.layers; depth++) {
    const prefix = architecture.layerPrefix(depth - 1);
    const weights = byPrefix.get(prefix) ?? layer(prefix);
    byPrefix.set(prefix, weights);
    network.layers.push(weights);
  }
  return network;
}

/**
 * The last `count` hidden states, the embeddings being the first of all. Frozen parts run as in prediction: without
 * dropout, and off the tape.
 */
export function hiddenStates(network: Network, windows: readonly Window[], count: number, whole: Run): Rows[] {
  const { architecture, words, absolute, layers } = network;
  const { heads, width, activation, dropout: rates, relative } = architecture;
  const runFor = ({ trainable }: Parameter): Run =>
    trainable ? whole : { ...whole, tape: undefined, random: undefined };
  const packed = (read: (window: Window) => Iterable<number>): Int32Array =>
    new Int32Array(windows.flatMap((window) => [...read(window)]));
  const typeIds = packed((window) => window.typeIds);

  let run = runFor(words);
  const lookUps: [Parameter, Int32Array][] = [[words, packed(({ ids }) => ids)]];
  if (absolute) lookUps.push([absolute.positions, packed(({ ids }) => ids.map((_, at) => absolute.first + at))]);
  if (absolute?.types) lookUps.push([absolute.types, typeIds]);
  let x = embed(run, lookUps);
  x = dropout(run, absolute ? normalize(run, x, absolute.norm) : x, rates.embedding);
  if (absolute?.projection) x = dense(run, x, absolute.projection);
  const sinusoids =
    relative && dropout(run, distanceRows(Math.max(...run.lengths), width, relative.clamp), rates.embedding);

  const states = [x];
  for (const layer of layers) {
    run = runFor(layer.query.weight);
    const [queries, keys, values] = [layer.query, layer.key, layer.value].map((weights) => dense(run, x, weights));
    const score: Scorer =
      layer.relative && sinusoids
        ? relativeScorer(run, heads, layer.relative, { queries, keys, sinusoids, typeIds })
        : (first, length) => dotProducts(run, heads, [queries, first, length], [keys, first, length]);
    const attended = dense(run, attend(run, heads, score, values, rates.attention), layer.attended);
    x = normalize(run, dropout(run, attended, rates.attended), layer.attentionNorm, x);
    const inner = dropout(run, activate(run, dense(run, x, layer.expand), activation), rates.inner);
    x = normalize(run, dropout(run, dense(run, inner, layer.contract), rates.output), layer.outputNorm, x);
    states.push(x);
    if (states.length > count) states.shift();
  }
  return states;
}
