// The presets were tuned for SemEval, whose spans have no labels. This is what suits labelled spans, such as entities.

import { mapValues } from '../common/records.js';
import type { JsonObject } from '../common/schema.js';
import type { Example } from '../spans/types.js';
import { override, type PipelineConfig } from './config.js';
import { type PresetCall, type PresetName, preset } from './presets.js';
import type { Manifest } from './saving/format.js';

/** `updates` is about how many the preset needs to converge, which a small data set reaches only in more epochs. */
const FOR_LABELS: Partial<Record<PresetName, { head?: JsonObject; updates: number }>> = {
  'bilstm-crf': { head: { missCost: 1.6 }, updates: 2500 },
  biaffine: { updates: 2500 },
  // IO would merge two entities of one kind that stand side by side.
  tagger: { head: { scheme: 'BIO', missCost: 1.6 }, updates: 600 },
};

const MOST_EPOCHS = 20;

/** The saved value of each key, or the `null` that removes it. */
const asSaved = (defaults: JsonObject, saved: JsonObject): JsonObject =>
  mapValues(defaults, (_, key) => saved[key] ?? null);

/**
 * What a run changes in its preset to suit the training data. One that is resumed keeps what its checkpoint `saved`.
 */
export function dataDefaults(
  name: PresetName,
  examples: readonly Partial<Example>[],
  saved?: Manifest,
): Partial<Record<'head' | 'training', JsonObject>> {
  const suited = FOR_LABELS[name];
  if (!suited || !examples.some(({ spans }) => spans?.some(({ label }) => label))) return {};
  const { epochs = 1, batchSize = 1 } = preset(name).training ?? {};
  const needed = Math.ceil(suited.updates / Math.ceil(examples.length / batchSize));
  const head = { ...suited.head };
  // Entity F1 counts a long span as much as a short one.
  const training = { discountPast: null, epochs: Math.max(epochs, Math.min(needed, MOST_EPOCHS)) };
  if (!saved) return { head, training };
  return { head: asSaved(head, saved.head.config), training: asSaved(training, saved.training) };
}

/** A config that `preset` made, with the defaults for the data in each place that its caller has left alone. */
export function suitedConfig(
  config: PipelineConfig,
  { name, overrides }: PresetCall,
  examples: readonly Partial<Example>[],
  saved?: Manifest,
): PipelineConfig {
  const [original, defaults] = [preset(name), dataDefaults(name, examples, saved)];
  const untouched = (part: 'head' | 'training'): JsonObject => {
    const [was, now, given] = [original[part], config[part], overrides[part]].map(Object);
    if (was.step !== now.step) return {};
    const entries = Object.entries(defaults[part] ?? {});
    return Object.fromEntries(entries.filter(([key]) => given[key] === undefined && now[key] === was[key]));
  };
  return override(config, { head: untouched('head'), training: untouched('training') });
}
