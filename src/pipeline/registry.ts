// Finds steps by the names under which they are saved.

import { OptionError, quote } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import { dropout } from '../steps/encoders/dropout.js';
import { hashedFeatures } from '../steps/encoders/hashed-features.js';
import { projection } from '../steps/encoders/projection.js';
import { crfHead, softmaxHead } from '../steps/heads/tagging.js';
import { textHead } from '../steps/heads/text.js';
import { thresholdDecoder } from '../steps/heads/threshold.js';
import { viterbiDecoder } from '../steps/heads/viterbi.js';
import type { Step } from '../steps/types.js';
import { wordTokenizer } from '../steps/words.js';

/** Functions that make a step from its saved config, by the step's name. */
export type StepFactories = Readonly<Record<string, (config: never) => Step>>;

/** Steps beyond the core's: factories, or a list of ready steps and factories. Earlier ones win. */
export type StepSource = StepFactories | readonly (Step | StepFactories)[];

const CORE_STEPS: StepFactories = {
  'word-tokenizer': wordTokenizer,
  'hashed-features': hashedFeatures,
  dropout,
  projection,
  'crf-head': crfHead,
  'softmax-head': softmaxHead,
  'text-head': textHead,
  'viterbi-decoder': viterbiDecoder,
  'threshold-decoder': thresholdDecoder,
};

function isStep(source: Step | StepFactories): source is Step {
  return typeof source.name === 'string';
}

function sourcesIn(steps: StepSource, name: string): (Step | StepFactories)[] {
  return [steps].flat().filter((source) => {
    if (typeof source !== 'object' || source === null) {
      throw new OptionError(`steps must hold steps or their factories by name, but one is ${quote(source)}`);
    }
    return isStep(source) ? source.name === name : Object.hasOwn(source, name);
  });
}

const sourcesOf = (name: string, steps: StepSource): (Step | StepFactories)[] =>
  sourcesIn([steps, CORE_STEPS].flat(), name);

export const hasStep = (name: string, steps: StepSource): boolean => sourcesOf(name, steps).length > 0;

/** The same without the core's steps. */
export const suppliesStep = (steps: StepSource, name: string): boolean => sourcesIn(steps, name).length > 0;

/** The first key whose value in `wanted` is not that in `actual`, as a message. Keys only in `actual` are new options. */
export function difference(wanted: object, actual: object): string | undefined {
  for (const [key, value] of Object.entries(wanted)) {
    const [before, now] = [value, (actual as JsonObject)[key]].map((item) => JSON.stringify(item));
    if (before === now) continue;
    // A gazetteer would fill the screen.
    return `${before}${now}`.length > 300 ? `other ${key}` : `${key} ${before ?? 'none'}, not ${now ?? 'none'}`;
  }
  return undefined;
}

export function findStep<T extends Step>(name: string, config: JsonObject, steps: StepSource): T {
  const sources = sourcesOf(name, steps);
  const [first] = sources;
  if (!first) {
    throw new OptionError(
      `the step ${quote(name)} is unknown; pass it in as { steps: [...] }, with neuralSteps of toxspan/neural (or tfjsSteps) for the neural ones`,
    );
  }
  if (!isStep(first)) return first[name](config as never) as T;
  const step = sources.filter(isStep).find((ready) => !difference(config, ready.config ?? {}));
  if (!step) throw new OptionError(`the step ${quote(name)} must have ${difference(config, first.config ?? {})}`);
  return step as T;
}
