// A transformer's weights, under Hugging Face's names and in its layouts.
import type { Parameter } from '../../parameter.js';
import type { Architecture } from './description.js';
import { DISTANCE_CLASSES } from './distance-bias.js';

export interface Dense {
  /** [outputs, inputs], as PyTorch has it, or [inputs, outputs] with `inputsFirst`. Later axes count as one. */
  weight: Parameter;
  bias?: Parameter;
  inputsFirst?: boolean;
}

export interface Norm {
  weight: Parameter;
  bias?: Parameter;
  epsilon: number;
}

/** XLNet's. */
export interface Relative {
  distances: Dense;
  /** [2, heads, head size]: the same segment, and another. */
  segments: Parameter;
  /** Each [heads, head size]. */
  contentBias: Parameter;
  distanceBias: Parameter;
  segmentBias: Parameter;
}

export interface Layer {
  /** For the queries, keys and values, or one for all three. */
  inputs: Dense[];
  attended: Dense;
  /** Where norms come first, the embeddings' serves the first layer. */
  attentionNorm?: Norm;
  expand: Dense;
  contract: Dense;
  outputNorm: Norm;
  relative?: Relative;
}

export interface Network {
  architecture: Architecture;
  words: Parameter;
  absolute?: { positions: Parameter; first: number; types?: Parameter };
  embeddingNorm?: Norm;
  projection?: Dense;
  /** [classes of distance, heads] */
  distanceBias?: Parameter;
  layers: Layer[];
  finalNorm?: Norm;
}

/** `depth` is 0 for the embeddings and 1 for the first layer. */
export type Declare = (name: string, shape: number[], depth: number) => Parameter;

export function declareNetwork(architecture: Architecture, declare: Declare): Network {
  const { width, heads, innerWidth, epsilon, vocabulary, absolute, relative } = architecture;
  const { embeddingNames, distanceBias, finalNorm, gated } = architecture;
  const { biases = { attention: true, inner: true, norm: true } } = architecture;
  let depth = 0;
  const parameter = (name: string, ...shape: number[]): Parameter => declare(name, shape, depth);
  const linear = (name: string, inputs: number, outputs: number, biased = biases.inner): Dense => ({
    weight: parameter(`${name}.weight`, outputs, inputs),
    bias: biased ? parameter(`${name}.bias`, outputs) : undefined,
  });
  const norm = (name: string, size = width): Norm => ({
    weight: parameter(`${name}.weight`, size),
    bias: biases.norm ? parameter(`${name}.bias`, size) : undefined,
    epsilon,
  });
  const projection = (name: string, inputsFirst = true, outputs = width): Dense =>
    relative
      ? { weight: parameter(name, width, heads, width / heads), inputsFirst }
      : linear(name, width, outputs, biases.attention);
  const layer = (prefix: string): Layer => {
    const [inputs, ...others] = architecture.layerNames;
    const [attended, attentionNorm, expand, contract, outputNorm] = others.map((name) => prefix + name);
    const perHead = (name: string, ...rows: number[]): Parameter =>
      parameter(`${prefix}rel_attn.${name}`, ...rows, heads, width / heads);
    return {
      inputs: inputs.map((name) => projection(prefix + name, true, (3 * width) / inputs.length)),
      attended: projection(attended, false),
      attentionNorm: finalNorm && depth === 1 ? undefined : norm(attentionNorm),
      expand: linear(expand, width, gated ? 2 * innerWidth : innerWidth),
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

  const embedded = absolute?.width ?? width;
  const table = (name: string, rows: number): Parameter => parameter(`${name}.weight`, rows, embedded);
  const network: Network = {
    architecture,
    words: table(embeddingNames.words, vocabulary),
    absolute: absolute && {
      positions: table('embeddings.position_embeddings', absolute.positions),
      first: absolute.first,
      types: absolute.types > 0 ? table('embeddings.token_type_embeddings', absolute.types) : undefined,
    },
    embeddingNorm: embeddingNames.norm ? norm(embeddingNames.norm, embedded) : undefined,
    projection: absolute?.projection ? linear(absolute.projection, embedded, width) : undefined,
    distanceBias: distanceBias ? parameter(`${distanceBias}.weight`, DISTANCE_CLASSES, heads) : undefined,
    layers: [],
  };
  const byPrefix = new Map<string, Layer>();
  for (depth = 1; depth <= architecture.layers; depth++) {
    const prefix = architecture.layerPrefix(depth - 1);
    const weights = byPrefix.get(prefix) ?? layer(prefix);
    byPrefix.set(prefix, weights);
    network.layers.push(weights);
  }
  depth = architecture.layers;
  if (finalNorm) network.finalNorm = norm(finalNorm);
  return network;
}
