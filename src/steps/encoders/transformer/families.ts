// What each family's config.json says, in the terms of the one description.
import * as v from 'valibot';
import { ToxspanError } from '../../../common/errors.js';
import { count, dropoutRate, size } from '../../../common/schema.js';
import { ACTIVATIONS, type ActivationName, type Architecture } from './description.js';
import { DISTANCE_CLASSES } from './distance-bias.js';
import { checkJson } from './pretrained.js';

const rate = v.optional(dropoutRate, 0.1);
const activation = (name: ActivationName) => v.optional(v.picklist(ACTIVATIONS), name);
const only = <const T extends v.Literal>(value: T) => v.nullish(v.literal(value));

const BERT_SIZES = {
  num_hidden_layers: size,
  hidden_size: size,
  num_attention_heads: size,
  intermediate_size: size,
  vocab_size: size,
};
const BERT_EMBEDDINGS = { words: 'embeddings.word_embeddings', norm: 'embeddings.LayerNorm' };

function bert(json: unknown, className: string, prefix: string, usual: ActivationName = 'gelu'): Architecture {
  const config = checkJson(
    'config.json',
    v.object({
      ...BERT_SIZES,
      hidden_act: activation(usual),
      layer_norm_eps: v.optional(v.number(), 1e-12),
      hidden_dropout_prob: rate,
      attention_probs_dropout_prob: rate,
      max_position_embeddings: v.optional(size, 512),
      type_vocab_size: v.optional(size, 2),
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
      ['attention.self.query', 'attention.self.key', 'attention.self.value'],
      'attention.output.dense',
      'attention.output.LayerNorm',
      'intermediate.dense',
      'output.dense',
      'output.LayerNorm',
    ],
    embeddingNames: BERT_EMBEDDINGS,
    absolute: {
      positions: config.max_position_embeddings,
      first: 0,
      types: config.type_vocab_size,
      width: config.hidden_size,
    },
  };
}

/** Its positions start after the padding's id. */
function roberta(json: unknown, className: string): Architecture {
  const base = bert(json, className, 'roberta');
  const { pad_token_id: padding } = checkJson('config.json', v.object({ pad_token_id: v.nullish(count, 1) }), json);
  return { ...base, absolute: base.absolute && { ...base.absolute, first: padding + 1 } };
}

function albert(json: unknown): Architecture {
  const base = bert(json, 'Albert', 'albert', 'gelu_new');
  const schema = v.object({ embedding_size: size, num_hidden_groups: v.optional(size, 1), inner_group_num: only(1) });
  const { embedding_size: width, num_hidden_groups: groups } = checkJson('config.json', schema, json);
  return {
    ...base,
    dropout: { ...base.dropout, output: 0 },
    layerPrefix: (layer) =>
      `encoder.albert_layer_groups.${Math.floor((layer * groups) / base.layers)}.albert_layers.0.`,
    layerNames: [
      ['attention.query', 'attention.key', 'attention.value'],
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
      ['attention.q_lin', 'attention.k_lin', 'attention.v_lin'],
      'attention.out_lin',
      'sa_layer_norm',
      'ffn.lin1',
      'ffn.lin2',
      'output_layer_norm',
    ],
    embeddingNames: BERT_EMBEDDINGS,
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
      ['rel_attn.q', 'rel_attn.k', 'rel_attn.v'],
      'rel_attn.o',
      'rel_attn.layer_norm',
      'ff.layer_1',
      'ff.layer_2',
      'ff.layer_norm',
    ],
    embeddingNames: { words: 'word_embedding' },
    relative: { clamp: config.clamp_len > 0 ? config.clamp_len : Infinity },
  };
}

function mpnet(json: unknown): Architecture {
  const base = bert(json, 'MPNet', 'mpnet');
  checkJson('config.json', v.object({ relative_attention_num_buckets: only(DISTANCE_CLASSES) }), json);
  return {
    ...base,
    layerNames: [
      ['attention.attn.q', 'attention.attn.k', 'attention.attn.v'],
      'attention.attn.o',
      'attention.LayerNorm',
      'intermediate.dense',
      'output.dense',
      'output.LayerNorm',
    ],
    absolute: base.absolute && { ...base.absolute, first: 2, types: 0 },
    distanceBias: 'encoder.relative_attention_bias',
  };
}

/** `transformers` 5 writes `layer_types` and `rope_parameters`, in place of the keys for global and local attention. */
function modernBert(json: unknown): Architecture {
  const [noRate, flag] = [v.optional(dropoutRate, 0), v.optional(v.boolean(), false)];
  const theta = v.nullish(v.pipe(v.number(), v.minValue(1, 'must be 1 or more')));
  const rope = v.nullish(v.object({ rope_type: only('default'), rope_theta: theta }));
  const config = checkJson(
    'config.json',
    v.object({
      ...BERT_SIZES,
      hidden_activation: activation('gelu'),
      norm_eps: v.optional(v.number(), 1e-5),
      embedding_dropout: noRate,
      attention_dropout: noRate,
      mlp_dropout: noRate,
      attention_bias: flag,
      mlp_bias: flag,
      norm_bias: flag,
      local_attention: v.optional(size, 128),
      global_attn_every_n_layers: v.optional(size, 3),
      global_rope_theta: theta,
      local_rope_theta: theta,
      layer_types: v.nullish(v.array(v.picklist(['full_attention', 'sliding_attention']))),
      rope_parameters: v.nullish(v.object({ full_attention: rope, sliding_attention: rope })),
      rope_scaling: v.nullish(v.null()),
    }),
    json,
  );
  const {
    num_hidden_layers: layers,
    layer_types: types,
    rope_parameters: ropes,
    attention_dropout: attention,
  } = config;
  if (types && types.length !== layers) {
    throw new ToxspanError(`config.json: layer_types has ${types.length} entries, but there are ${layers} layers`);
  }
  const global = { theta: ropes?.full_attention?.rope_theta ?? config.global_rope_theta ?? 160_000, reach: Infinity };
  // A null stands for the global base.
  const localTheta = config.local_rope_theta === null ? global.theta : (config.local_rope_theta ?? 10_000);
  const local = { theta: ropes?.sliding_attention?.rope_theta ?? localTheta, reach: config.local_attention >> 1 };
  const isGlobal = (layer: number): boolean =>
    types ? types[layer] === 'full_attention' : layer % config.global_attn_every_n_layers === 0;
  return {
    className: 'ModernBert',
    prefix: 'model',
    layers,
    width: config.hidden_size,
    heads: config.num_attention_heads,
    innerWidth: config.intermediate_size,
    activation: config.hidden_activation,
    epsilon: config.norm_eps,
    vocabulary: config.vocab_size,
    dropout: {
      embedding: config.embedding_dropout,
      attention,
      attended: attention,
      inner: config.mlp_dropout,
      output: 0,
    },
    layerPrefix: (layer) => `layers.${layer}.`,
    layerNames: [['attn.Wqkv'], 'attn.Wo', 'attn_norm', 'mlp.Wi', 'mlp.Wo', 'mlp_norm'],
    embeddingNames: { words: 'embeddings.tok_embeddings', norm: 'embeddings.norm' },
    biases: { attention: config.attention_bias, inner: config.mlp_bias, norm: config.norm_bias },
    finalNorm: 'final_norm',
    gated: true,
    window: 512,
    rotary: Array.from({ length: layers }, (_, layer) => (isGlobal(layer) ? global : local)),
  };
}

export const FAMILIES = {
  bert: (json: unknown) => bert(json, 'Bert', 'bert'),
  roberta: (json: unknown) => roberta(json, 'Roberta'),
  'xlm-roberta': (json: unknown) => roberta(json, 'XLMRoberta'),
  albert,
  distilbert: distilBert,
  xlnet,
  mpnet,
  modernbert: modernBert,
};
