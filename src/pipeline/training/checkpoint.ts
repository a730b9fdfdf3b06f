// A checkpoint is a saved model with the latest weights, plus all else that the run needs to go on.

import crc32 from 'crc-32';
import * as v from 'valibot';
import type { Backend, Floats } from '../../backends/backend.js';
import { encodeJson, type Files } from '../../common/bytes.js';
import { OptionError } from '../../common/errors.js';
import { readSafetensors, writeSafetensors } from '../../common/safetensors.js';
import { count } from '../../common/schema.js';
import { Checksums, checkSeal, decodeJson, seal } from '../../common/seal.js';
import type { Network } from '../network.js';
import { type Plan, stepsOf } from '../plan.js';
import { difference } from '../registry.js';
import { loadNetwork, MANIFEST, readManifest, savedSteps, saveNetwork } from '../saving/format.js';
import type { TrainingExample } from './data.js';
import type { EpochRecord } from './events.js';
import { parseSettings, type Settings } from './settings.js';

/** Keeps a run's latest checkpoint. `checkpointFolder` of `toxspan/node` is one. */
export interface CheckpointStore {
  /** Seconds between checkpoints inside an epoch; 300 if left out. Each epoch's end has one too. */
  readonly interval?: number;
  /** The latest checkpoint, or undefined if there is none. */
  read(): Promise<Files | undefined>;
  /** Must replace the earlier checkpoint whole, or not at all. */
  write(files: Files): Promise<void>;
}

/** How far a run has come. */
export interface Position {
  step: number;
  /** The updates, texts and summed loss of the epoch under way. */
  epoch: { steps: number; texts: number; loss: number };
  seconds: number;
  history: EpochRecord[];
}

export interface Checkpoint {
  network: Network;
  position: Position;
  slots: Map<string, Floats>[];
  /** The best epoch's trainable weights, if there is a dev set. */
  best?: Map<string, Floats>;
}

/** What a run began from: the fingerprint of its data and, with `train --init`, the checksum of that model's weights. */
interface Source {
  data: number;
  origin?: number;
}

const STATE = 'checkpoint.json';
const BEST = 'best.safetensors';

const State = v.object({
  checksums: Checksums,
  data: v.number(),
  origin: v.optional(v.number()),
  position: v.object({
    step: count,
    epoch: v.object({ steps: count, texts: count, loss: v.number() }),
    seconds: v.number(),
    history: v.array(v.custom<EpochRecord>((record) => v.is(v.object({ best: v.boolean() }), record))),
  }),
});

/** Tells one run's training and dev data from another's. */
export function fingerprint({ heads }: Plan, sets: readonly (readonly TrainingExample[])[]): number {
  // Without other heads, `targets` may be a field of the user's own.
  const readsTargets = Object.keys(heads).length > 0;
  let sum = 0;
  for (const examples of sets) {
    sum = crc32.str(`${examples.length}`, sum);
    for (const { text, spans, tokens, targets } of examples) {
      sum = crc32.str(
        JSON.stringify([text, spans?.map(({ start, end, label, score }) => [start, end, label, score])]),
        sum,
      );
      for (const { attributes } of tokens ?? []) if (attributes) sum = crc32.str(JSON.stringify(attributes), sum);
      if (readsTargets && targets) sum = crc32.str(JSON.stringify(targets), sum);
    }
  }
  return sum >>> 0;
}

export function saveCheckpoint(
  { network, position, slots, best }: Checkpoint,
  settings: Settings,
  source: Source,
): Files {
  const files: Files = Object.fromEntries(
    slots.map((slot, i) => [`optimizer.${i}.safetensors`, writeSafetensors(slot)]),
  );
  if (best) files[BEST] = writeSafetensors(best);
  return {
    ...saveNetwork(network, settings),
    ...files,
    [STATE]: encodeJson({ ...seal(files, STATE), ...source, position }),
  };
}

/** Refuses a checkpoint of another run. Only the run's length may change. */
export function loadCheckpoint(
  files: Files,
  plan: Plan,
  backend: Backend,
  settings: Settings,
  { data, origin }: Source,
): Checkpoint {
  const state = decodeJson(files, STATE, State);
  const manifest = readManifest(files);
  // A setting that only one side has must show as a difference too.
  const unset = Object.fromEntries(Object.keys(settings).map((key) => [key, undefined]));
  const { epochs, maxSteps, patience, ...fixed } = { ...unset, ...parseSettings(MANIFEST, manifest.training) };
  const saved = savedSteps(manifest);
  const steps = stepsOf(plan);
  const began = state.origin === undefined ? 'no --init' : origin === undefined ? '--init' : 'another model as --init';
  const change =
    (state.origin === origin ? undefined : began) ??
    difference({ steps: saved.map(({ name }) => name) }, { steps: steps.map(({ name }) => name) }) ??
    saved.map(({ config }, i) => difference(config, steps[i].config ?? {})).find(Boolean) ??
    difference(fixed, settings) ??
    (state.data === data ? undefined : 'other training or dev data');
  if (change) throw new OptionError(`it is of a run with ${change}`);
  checkSeal(files, state.checksums);
  return {
    network: loadNetwork(files, manifest, plan, backend),
    position: state.position,
    slots: Object.keys(state.checksums).flatMap((name) => (name === BEST ? [] : [readSafetensors(files[name])])),
    best: BEST in state.checksums ? readSafetensors(files[BEST]) : undefined,
  };
}
