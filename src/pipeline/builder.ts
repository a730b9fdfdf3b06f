// Joins steps into a model.

import * as v from 'valibot';
import type { Backend } from '../backends/backend.js';
import { plainBackend } from '../backends/plain.js';
import { noOptions } from '../common/choices.js';
import { mapValues } from '../common/records.js';
import { parseOptions, unchecked } from '../common/schema.js';
import type { Decoder, Encoder, Head, ScoreHead, Step, Tokenizer } from '../steps/types.js';
import { wordTokenizer } from '../steps/words.js';
import { type PipelineConfig, parseConfig, type StepConfig } from './config.js';
import { suitedConfig } from './data-defaults.js';
import { Model, type Suit } from './model.js';
import { checkPlan, type Plan } from './plan.js';
import { type PresetName, preset, presetCallOf } from './presets.js';
import { findStep, type StepSource } from './registry.js';
import type { TrainingSettings } from './training/settings.js';

type Parts = Partial<Plan> & {
  backend?: Backend;
  training?: TrainingSettings;
  /** From a preset: its head, and the head and settings that suit some training data. */
  suited?: { head: Head; to(...data: Parameters<Suit>): { head: Head; training?: TrainingSettings } };
};

/** Each method returns a new builder, in which its steps replace any that stood in that place. */
export class PipelineBuilder<Output = unknown> {
  readonly #parts: Parts;

  /** @internal */
  constructor(parts: Parts) {
    this.#parts = parts;
  }

  #with<Next = Output>(parts: Parts): PipelineBuilder<Next> {
    return new PipelineBuilder({ ...this.#parts, ...parts });
  }

  /** `wordTokenizer()` if left out. */
  preprocess(tokenizer: Tokenizer): PipelineBuilder<Output> {
    noOptions('pipeline().preprocess', arguments[1]);
    return this.#with({ tokenizer });
  }

  /** Encoders that read the text. Their vectors are joined side by side. */
  embed(...encoders: Encoder[]): PipelineBuilder<Output> {
    return this.#with({ embed: encoders });
  }

  /** Encoders that read vectors, one after another. */
  encode(...encoders: Encoder[]): PipelineBuilder<Output> {
    return this.#with({ encode: encoders });
  }

  /** The head that turns the vectors into the scores of spans. Every pipeline needs one. */
  head<Next>(head: Head<unknown, Next>): PipelineBuilder<Next> {
    noOptions('pipeline().head', arguments[1]);
    return this.#with({ head });
  }

  /**
   * More heads on the same vectors, by name. An example teaches those that it names in `targets`. A head that finds
   * spans takes spans as its target, learns its own labels, and uses its own decoder. The main head still needs at
   * least one span to train on, and `spans` in the dev examples.
   *
   * @example builder.head(crfHead()).heads({ verdict: textHead({ labels: ['insult', 'threat'] }) })
   */
  heads(heads: Record<string, Head | ScoreHead>): PipelineBuilder<Output> {
    noOptions('pipeline().heads', arguments[1]);
    return this.#with({ heads: { ...heads } });
  }

  /** The head's own decoder if left out. */
  decode(decoder: Decoder<Output>): PipelineBuilder<Output> {
    noOptions('pipeline().decode', arguments[1]);
    return this.#with({ decoder });
  }

  /**
   * `plainBackend()` if left out. One of your own must provide `tfjs` to run the BiLSTM, character, transformer and
   * biaffine steps, `textHead`, or several heads.
   */
  backend(backend: Backend): PipelineBuilder<Output> {
    noOptions('pipeline().backend', arguments[1]);
    return this.#with({ backend });
  }

  /** An untrained model. Rejects, with the reason, if the steps do not fit together or the back end cannot run them. */
  async build(): Promise<Model> {
    noOptions('pipeline().build', arguments[0]);
    const {
      tokenizer = wordTokenizer(),
      embed = [],
      encode = [],
      head,
      heads = {},
      backend = plainBackend(),
    } = this.#parts;
    const plan = { tokenizer, embed, encode, head, heads, decoder: this.#parts.decoder ?? head?.decoder } as Plan;
    checkPlan(plan, backend);
    const { training = {}, suited, decoder } = this.#parts;
    const suit: Suit | undefined =
      suited &&
      ((...data) => {
        const { head: next, training = {} } = suited.to(...data);
        return {
          training,
          plan: head === suited.head ? { ...plan, head: next, decoder: decoder ?? next.decoder } : plan,
        };
      });
    return new Model({ plan, backend, training, suit });
  }
}

/**
 * Starts a pipeline: an empty one, a preset, or one from a config.
 *
 * @example await pipeline().embed(hashedFeatures()).head(crfHead({ scheme: 'BIO' })).build()
 */
export function pipeline(from?: PresetName | PipelineConfig, options: { steps?: StepSource } = {}): PipelineBuilder {
  parseOptions('pipeline', v.strictObject({ steps: unchecked }), options);
  if (from === undefined) return new PipelineBuilder({});
  const given = typeof from === 'string' ? preset(from) : from;
  const [config, call] = [parseConfig(given), presetCallOf(given)];
  const { tokenizer, embed, encode = {}, heads = {}, decoder, training } = config;
  const make = <T extends Step>({ step, ...own }: StepConfig): T => findStep(step, own, options.steps ?? []);
  const head = make<Head>(config.head);
  return new PipelineBuilder({
    tokenizer: tokenizer && make<Tokenizer>(tokenizer),
    embed: Object.values(embed).map(make<Encoder>),
    encode: Object.values(encode).map(make<Encoder>),
    head,
    heads: mapValues(heads, make<Head | ScoreHead>),
    decoder: decoder && make<Decoder>(decoder),
    training,
    suited: call && {
      head,
      to(...data) {
        const suited = suitedConfig(config, call, ...data);
        // A head that was passed in ready-made is the caller's choice.
        const ready = [options.steps].flat().includes(head);
        return { head: ready ? head : make<Head>(suited.head), training: suited.training };
      },
    },
  });
}
