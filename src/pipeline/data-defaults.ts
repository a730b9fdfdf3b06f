// The presets were tuned for SemEval, whose spans have no labels. This is what suits labelled spans, such as entities.
import type { JsonObject } from '../common/schema.js';
import type { Example } from '../spans/types.js';
import { type PresetName, preset } from './presets.js';

/** `updates` is about how many the preset needs to converge, which a small data set reaches only in more epochs. */
const FOR_LABELS: Partial<Record<PresetName, { head?: JsonObject; updates: number }>> = {
  'bilstm-crf': { head: { missCost: 1.6 }, updates: 2500 },
  biaffine: { updates: 2500 },
  // IO would merge two entities of one kind that stand side by side.
  tagger: { head: { scheme: 'BIO', missCost: 1.6 }, updates: 600 },
};

const MOST_EPOCHS = 20;

/** What a new run changes in its preset to suit the training data. */
export function dataDefaults(name: PresetName, examples: readonly Example[]): JsonObject {
  const suited = FOR_LABELS[name];
  if (!suited || !examples.some(({ spans }) => spans.some(({ label }) => label))) return {};
  const { epochs = 1, batchSize = 1 } = preset(name).training ?? {};
  const needed = Math.ceil(suited.updates / Math.ceil(examples.length / batchSize));
  return {
    head: { ...suited.head },
    // Entity F1 counts a long span as much as a short one.
    training: { discountPast: null, epochs: Math.max(epochs, Math.min(needed, MOST_EPOCHS)) },
  };
}
