// A whole pipeline as JSON, and overrides of it.

import * as v from 'valibot';
import { OptionError, quote } from '../common/errors.js';
import { isObject } from '../common/records.js';
import { type Json, type JsonObject, parseOptions } from '../common/schema.js';
import { parseSettings, type TrainingSettings } from './training/settings.js';

/** A step's name, beside its options. */
export type StepConfig = { step: string } & JsonObject;

/** A whole pipeline as JSON, such as `preset` gives and `pipeline` takes. */
export interface PipelineConfig {
  /** `wordTokenizer` if left out. */
  tokenizer?: StepConfig;
  /** The keys are free; they let an override name one encoder. The order counts. */
  embed: Record<string, StepConfig>;
  /** The steps that read the vectors, in order. None if left out. */
  encode?: Record<string, StepConfig>;
  /** Turns the vectors into the scores of spans. */
  head: StepConfig;
  /** More heads, by name. */
  heads?: Record<string, StepConfig>;
  /** The head's own if left out. */
  decoder?: StepConfig;
  /** What `train` takes where its own options say nothing. */
  training?: TrainingSettings;
}

const StepConfig = v.looseObject({ step: v.string() });
const Config = v.strictObject({
  tokenizer: v.optional(StepConfig),
  embed: v.record(v.string(), StepConfig),
  encode: v.optional(v.record(v.string(), StepConfig)),
  head: StepConfig,
  heads: v.optional(v.record(v.string(), StepConfig)),
  decoder: v.optional(StepConfig),
  training: v.optional(v.looseObject({})),
});

/** Checks all but the steps' own options, which their factories check. */
export function parseConfig(value: unknown): PipelineConfig {
  const config = parseOptions('config', Config, value) as PipelineConfig;
  parseSettings('config: training', config.training ?? {});
  return config;
}

export function stepConfigs({
  tokenizer,
  embed,
  encode = {},
  head,
  heads = {},
  decoder,
}: PipelineConfig): StepConfig[] {
  return [tokenizer, ...Object.values(embed), ...Object.values(encode), head, decoder, ...Object.values(heads)].filter(
    (step) => step !== undefined,
  );
}

function merge(base: Json | undefined, change: Json, path: string): Json {
  if (!isObject(change)) return change;
  const another = (key: string): boolean => isObject(base) && change[key] !== undefined && change[key] !== base[key];
  const merged = new Map(isObject(base) && !another('step') && !another('name') ? Object.entries(base) : []);
  for (const [key, value] of Object.entries(change)) {
    const addsEncoder = isObject(value) && 'step' in value;
    if (!merged.has(key) && (path === '' ? value === null : /^(embed|encode)\.$/.test(path) && !addsEncoder)) {
      throw new OptionError(
        `config: unknown key ${quote(path + key)}; the keys there are ${[...merged.keys()].join(', ')}`,
      );
    }
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, merge(merged.get(key), value, `${path}${key}.`));
  }
  return Object.fromEntries(merged);
}

/** Objects merge key by key. `null` removes a key, and another `step` or `name` replaces its whole object. */
export function override(config: PipelineConfig, changes: JsonObject): PipelineConfig {
  if (!isObject(changes)) throw new OptionError(`config: the overrides must be an object, but are ${quote(changes)}`);
  return parseConfig(merge(structuredClone(config) as unknown as JsonObject, changes, ''));
}
