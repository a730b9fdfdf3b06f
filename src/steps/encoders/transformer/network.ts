// A transformer's weights, under Hugging Face's names and in its layouts.
import type { Parameter } from '../../parameter.js';
import type { Architecture } from './architecture.js';

export interface Dense {
  /** [outputs, inputs], as PyTorch has it, or [inputs, outputs] with `inputsFirst`. Later axes count as one. */
  weight: Parameter;
  bias?: Parameter;
  inputsFirst?: boolean;
}

export interface Norm {
  weight: Parameter;
  bias: Parameter;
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
