// The pipeline step that gives each word a pretrained transformer's vector.

import * as v from 'valibot';
import { compute, type Floats, runPass } from '../../../backends/backend.js';
import { gather, reshape } from '../../../backends/ops.js';
import type { Node } from '../../../backends/tape.js';
import type { Files } from '../../../common/bytes.js';
import { locate, OptionError } from '../../../common/errors.js';
import { after, inTurn, type Later } from '../../../common/later.js';
import { count, dropoutRate, parseOptions, size } from '../../../common/schema.js';
import type { Plan } from '../../../preprocess/subwords/windows.js';
import type { Encoder, EncoderContext, EncoderModule } from '../../types.js';
import { mixLayers } from '../layer-mix.js';
import { readArchitecture } from './architecture.js';
import { readCheckpoint } from './checkpoint.js';
import type { Architecture } from './description.js';
import { heldFloats, wordFeatures } from './features.js';
import { declareNetwork } from './network.js';
import {
  createPlanner,
  filesOf,
  type PretrainedOptions,
  pretrainedOptions,
  readJson,
  readPretrained,
  windowsOf,
  withModel,
} from './pretrained.js';
import { joinVectors, runsOf, splitVectors } from './vectors.js';

/** The options of `transformer`. */
export interface TransformerOptions extends PretrainedOptions {
  /** How many of the last hidden states to use, or a list of their depths, where the embeddings' is 0. Default 1. */
  layers?: number | number[];
  /** Joins those states side by side (the default), or as a learned weighted mean. */
  combine?: 'concat' | 'mix';
  /** What training changes: `all` (the default), nothing, or this many top layers. Frozen parts have no dropout. */
  tune?: 'all' | 'frozen' | number;
  /** Takes the place of the model's own dropout rates. */
  dropout?: number;
  /** Whether training keeps a frozen model's vectors across epochs, at 4 bytes a value. Default true. */
  cache?: boolean;
}

const Options = v.strictObject({
  ...pretrainedOptions,
  layers: v.optional(v.union([size, v.pipe(v.array(count), v.nonEmpty())]), 1),
  combine: v.optional(v.picklist(['concat', 'mix']), 'concat'),
  tune: v.optional(v.union([v.picklist(['all', 'frozen']), size]), 'all'),
  dropout: v.optional(dropoutRate),
  cache: v.optional(v.boolean(), true),
});
type Config = v.InferOutput<typeof Options>;

/** A text's windows or, where they are cached, its words' vectors. */
type Prepared = Plan | Float32Array;

function configure(files: Files, { layers, tune, dropout }: Config): Architecture {
  const architecture = readArchitecture(readJson(files, 'config.json'));
  const depth = architecture.layers;
  const most = typeof layers === 'number' ? depth + 1 : depth;
  if ([layers].flat().some((layer) => layer > most))
    throw new OptionError(`layers must be at most ${most}, but is ${layers}`);
  if (typeof tune === 'number') {
    if (tune > depth) throw new OptionError(`tune must be at most the model's ${depth} layers, but is ${tune}`);
    if (tune < depth && architecture.layerPrefix(depth - tune) === architecture.layerPrefix(depth - tune - 1)) {
      throw new OptionError(
        `the top ${tune} layers share their weights with lower ones, so they cannot be tuned alone`,
      );
    }
  }
  if (dropout === undefined) return architecture;
  const inner = architecture.relative ? dropout : 0;
  return {
    ...architecture,
    dropout: { embedding: dropout, attention: dropout, attended: dropout, inner, output: dropout },
  };
}

function createModule<Value>(
  config: Config,
  context: EncoderContext<undefined, Value>,
): EncoderModule<Prepared, Value> {
  const { layers, tune } = config;
  const states = typeof layers === 'number' ? layers : layers.length;
  const architecture = configure(context.files, config);
  const { usual } = windowsOf(readJson(context.files, 'config.json'));
  const window = config.window ?? Math.min(usual, architecture.window ?? usual);
  const { plan } = createPlanner(context.files, { ...config, window });
  const lowestTuned = tune === 'all' ? 0 : architecture.layers + 1 - (tune === 'frozen' ? 0 : tune);
  const network = declareNetwork(architecture, (name, shape, depth) =>
    context.parameter(name, shape, { group: 'transformer', trainable: depth >= lowestTuned, learningRate: 5e-5 }),
  );
  const mix = config.combine === 'mix' && {
    weights: context.parameter('mix.weights', [states], { group: 'layer-mix' }),
    scale: context.parameter('mix.scale', [1], { group: 'layer-mix', init: () => 1 }),
  };
  const joinedWidth = states * architecture.width;
  const cached = tune === 'frozen' && config.cache;
  const { backend } = context;

  const mixed = (joined: Node): Node => {
    if (!mix) return joined;
    const { tape, rows: words } = joined;
    const byLayer = new Int32Array(states * words).map((_, at) => (at % words) * states + Math.floor(at / words));
    return mixLayers(gather(reshape(joined, architecture.width), byLayer), mix.weights.on(tape), mix.scale.on(tape));
  };
  const frozenVectors = (plans: Plan[]): Later<Float32Array[]> =>
    after(
      runPass(backend, () => compute(backend, [], (tape) => wordFeatures(tape, network, plans, { layers }))),
      ({ data }: Floats) => splitVectors(data, plans, joinedWidth),
    );

  return {
    width: mix ? architecture.width : joinedWidth,
    prepare(documents) {
      const plans = documents.map((document) => plan(document));
      if (!cached) return plans;
      return after(inTurn(runsOf(plans), frozenVectors), (vectors) => vectors.flat());
    },
    heldFloats: (_, prepared) => (cached ? 0 : heldFloats(network, prepared as Plan[])),
    forward: ({ prepared, training, random }) =>
      compute(backend, [], (tape) => {
        if (cached) return mixed(tape.input(joinVectors(prepared as Float32Array[], joinedWidth)));
        const options = { layers, random: training && tune !== 'frozen' ? random : undefined };
        return mixed(wordFeatures(tape, network, prepared as Plan[], options));
      }),
  };
}

/**
 * Word vectors from a pretrained BERT, RoBERTa, XLM-R, ALBERT, XLNet, DistilBERT, MPNet or ModernBERT, fine-tuned
 * unless frozen. The model is read when training starts, and saved whole. Long texts go through overlapping windows.
 *
 * A word takes the subwords that overlap it, so two words can share one. A word that the tokenizer erases borrows a
 * neighbour's. A backward pass holds about 1.5 GiB of activations, or one window's if that is more. Windows past that
 * are run twice, which costs up to a third more time.
 *
 * The weights may be float32, float16 or bfloat16. As in Python, `tokenizer_config.json` overrules `tokenizer.json` on
 * `do_lower_case`, `strip_accents`, `tokenize_chinese_chars` and `add_prefix_space`.
 *
 * @param model a name on the Hugging Face hub, or a folder with config.json, tokenizer.json and safetensors weights
 * @example transformer('bert-base-cased', { layers: 4, tune: 2 })
 */
export function transformer<Value = unknown>(
  model: string | (TransformerOptions & { model: string }),
  options?: TransformerOptions,
): Encoder<undefined, unknown, Value> {
  const config = parseOptions('transformer', Options, withModel(model, options));
  const place = `transformer: ${config.model}`;
  return {
    name: 'transformer',
    config,
    requires: 'ops',
    reads: 'text',
    async fit(_documents, backend) {
      const files = await readPretrained(filesOf(backend), config.model);
      const architecture = locate(place, () => configure(files, config));
      return { files, weights: await readCheckpoint(filesOf(backend), config.model, architecture) };
    },
    create: (context) => locate(place, () => createModule(config, context)),
  };
}
