// Reads a Hugging Face config.json into the one description that every supported family fits.
import * as v from 'valibot';
import { ToxspanError } from '../../../common/errors.js';
import { count, dropoutRate, size } from '../../../common/schema.js';
import { checkJson } from './pretrained.js';

const ACTIVATIONS = ['gelu', 'gelu_new', 'gelu_fast', 'gelu_pytorch_tanh', 'relu'] as const;
export type ActivationName = (typeof ACTIVATIONS)[number];

/** What a layer's weights are called, in the order that the layer uses them. */
type LayerNames = [
  query: string,
  key: string,
  value: string,
  attended: string,
  attentionNorm: string,
  expand: string,
  contract: string,
  outputNorm: string,
];

export interface Architecture {
  /** Python's classes are called this plus `Model`, `ForTokenClassification` and so on. */
  className: string;
  /** What the encoder's weights start with in a model that has a head. */
  prefix: string;
  layers: number;
  width: number;
  heads: number;
  innerWidth: number;
  activation: ActivationName;
  epsilon: number;
  vocabulary: number;
  dropout: { embedding: number; attention: number; attended: number; inner: number; output: number };
  /** The start of a layer's weight names. Layers with the same start share weights. */
  layerPrefix(layer: number): string;
  layerNames: LayerNames;
  /** Learned positions, the first of which is row `first`, and token types if there are any. */
  absolute?: { positions: number; first: number; types: number; width: number; projection?: string };
  /** XLNet's positions. */
  relative?: { clamp: number };
}

const rate = v.optional(dropoutRate, 0.1);
const activation = (name: ActivationName) => v.optional(v.picklist(ACTIVATIONS), name);
const only = <const T extends v.Literal>(value: T) => v.nullish(v.literal(value));

function bert(json: unknown, className: string, prefix: string): Architecture {
  const config = checkJson(
    'config.json',
    v.object({
      num_hidden_layers: size,
      hidden_size: size,
      num_attention_heads: size,
      intermediate_size: size,
      vocab_size: size,
      hidden_act: activation(prefix === 'albert' ? 'gelu_new' : 'gelu'),
      layer_norm_eps: v.optional(v.number(), 1e-12),
      hidden_dropout_prob: rate,
      attention_probs_dropout_prob: rate,
      max_position_embeddings: v.optional(size, 512),
      type_vocab_size: v.optional(size, 2),
      pad_token_id: v.nullish(count, 1),
      position_embedding_type: only('absolute'),
      is_decoder: only(false),
    }),
    json,
  );
  const hidden = config.hidden_dropout_prob;
  return {
    className,
    prefix,
    layers: config.num_hidden_layers,
    width: config.hidden_size,
    heads: config.num_attention_heads,
    innerWidth: config.intermediate_size,
    activation: config.hidden_act,
    epsilon: config.layer_norm_eps,
    vocabulary: config.vocab_size,
    dropout: {
      embedding: hidden,
      attention: config.attention_probs_dropout_prob,
      attended: hidden,
      inner: 0,
      output: hidden,
    },
    layerPrefix: (layer) => `encoder.layer.${layer}.`,
    layerNames: [
      'attention.self.query',
      'attention.self.key',
      'attention.self.value',
      'attention.output.dense',
      'attention.output.LayerNorm',
      'intermediate.dense',
      'output.dense',
      'output.LayerNorm',
    ],
    absolute: {
      positions: config.max_position_embeddings,
      first: prefix === 'roberta' ? config.pad_token_id + 1 : 0,
      types: config.type_vocab_size,
      width: config.hidden_size,
    },
  };
}

function albert(json: unknown): Architecture {
  const base = bert(json, 'Albert', 'albert');
  const schema = v.object({ embedding_size: size, num_hidden_groups: v.optional(size, 1), inner_group_num: only(1) });
  const { embedding_size: width, num_hidden_groups: groups } = checkJson('config.json', schema, json);
  return {
    ...base,
    dropout: { ...base.dropout, output: 0 },
    layerPrefix: (layer) =>
      `encoder.albert_layer_groups.${Math.floor((layer * groups) / base.layers)}.albert_layers.0.`,
    layerNames: [
      'attention.query',
      'attention.key',
      'attention.value',
      'attention.dense',
      'attention.LayerNorm',
      'ffn',
      'ffn_output',
      'full_layer_layer_norm',
    ],
    absolute: base.absolute && { ...base.absolute, width, projection: 'encoder.embedding_hidden_mapping_in' },
  };
}

function distilBert(json: unknown): Architecture {
  const config = checkJson(
    'config.json',
    v.object({
      n_layers: size,
      dim: size,
      n_heads: size,
      hidden_dim: size,
      vocab_size: size,
      activation: activation('gelu'),
      dropout: rate,
      attention_dropout: rate,
      max_position_embeddings: v.optional(size, 512),
    }),
    json,
  );
  return {
    className: 'DistilBert',
    prefix: 'distilbert',
    layers: config.n_layers,
    width: config.dim,
    heads: config.n_heads,
    innerWidth: config.hidden_dim,
    activation: config.activation,
    epsilon: 1e-12,
    vocabulary: config.vocab_size,
    dropout: {
      embedding: config.dropout,
      attention: config.attention_dropout,
      attended: 0,
      inner: 0,
      output: config.dropout,
    },
    layerPrefix: (layer) => `transformer.layer.${layer}.`,
    layerNames: [
      'attention.q_lin',
      'attention.k_lin',
      'attention.v_lin',
      'attention.out_lin',
      'sa_layer_norm',
      'ffn.lin1',
      'ffn.lin2',
      'output_layer_norm',
    ],
    absolute: { positions: config.max_position_embeddings, first: 0, types: 0, width: config.dim },
  };
}

function xlnet(json: unknown): Architecture {
  const config = checkJson(
    'config.json',
    v.object({
      n_layer: size,
      d_model: size,
      n_head: size,
      d_inner: size,
      vocab_size: size,
      ff_activation: activation('gelu'),
      layer_norm_eps: v.optional(v.number(), 1e-12),
      dropout: rate,
      clamp_len: v.optional(v.number(), -1),
      attn_type: only('bi'),
      bi_data: only(false),
    }),
    json,
  );
  const { dropout } = config;
  return {
    className: 'XLNet',
    prefix: 'transformer',
    layers: config.n_layer,
    width: config.d_model,
    heads: config.n_head,
    innerWidth: config.d_inner,
    activation: config.ff_activation,
    epsilon: config.layer_norm_eps,
    vocabulary: config.vocab_size,
    dropout: { embedding: dropout, attention: dropout, attended: dropout, inner: dropout, output: dropout },
    layerPrefix: (layer) => `layer.${layer}.`,
    layerNames: [
      'rel_attn.q',
      'rel_attn.k',
      'rel_attn.v',
      'rel_attn.o',
      'rel_attn.layer_norm',
      'ff.layer_1',
      'ff.layer_2',
      'ff.layer_norm',
    ],
    relative: { clamp: config.clamp_len > 0 ? config.clamp_len : Infinity },
  };
}

const FAMILIES = {
  bert: (json: unknown) => bert(json, 'Bert', 'bert'),
  roberta: (json: unknown) => bert(json, 'Roberta', 'roberta'),
  'xlm-roberta': (json: unknown) => bert(json, 'XLMRoberta', 'roberta'),
  albert,
  distilbert: distilBert,
  xlnet,
};

export const isKnownFamily = ({ model_type }: Record<string, unknown>): boolean =>
  Object.hasOwn(FAMILIES, String(model_type));

export function readArchitecture(config: Record<string, unknown>): Architecture {
  const families = Object.keys(FAMILIES) as (keyof typeof FAMILIES)[];
  const { model_type: family } = checkJson('config.json', v.object({ model_type: v.picklist(families) }), config);
  const architecture = FAMILIES[family](config);
  const { width, heads } = architecture;
  if (width % heads !== 0) throw new ToxspanError(`config.json: ${heads} heads do not divide the width of ${width}`);
  return architecture;
}
