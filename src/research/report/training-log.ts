// Reads the epochs of a training run from its log.jsonl.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { quote, ToxspanError } from '../../common/errors.js';
import { probability, size } from '../../common/schema.js';
import { Input } from '../../datasets/input.js';

export const LOG_FILE = 'log.jsonl';

const MAX_EPOCHS = 10_000;

const Epoch = v.object({
  epoch: size,
  // JSON writes the loss of a run that diverged as null.
  loss: v.nullable(v.pipe(v.number(), v.finite())),
  dev: v.nullish(v.object({ f1: probability, entityF1: v.optional(probability) })),
  best: v.optional(v.boolean()),
});

export interface TrainingLog {
  name: string;
  epochs: v.InferOutput<typeof Epoch>[];
}

/** A log of `onProgress` has all four. */
const TYPES = ['prepare', 'start', 'step', 'epoch'];

function parseRecord(line: string, place: string): { type: string } {
  let record: { type: string } | null;
  try {
    record = JSON.parse(line);
  } catch (error) {
    throw new ToxspanError(`${place}: each line must be one JSON object: ${(error as Error).message}`);
  }
  if (record && TYPES.includes(record.type)) return record;
  throw new ToxspanError(`${place}: a training log's "type" is "start" or "epoch", but this is ${quote(record?.type)}`);
}

/** `path` is the log, or the folder of its run. */
export async function readTrainingLog(path: string): Promise<TrainingLog> {
  const name = (await stat(path)).isDirectory() ? join(path, LOG_FILE) : path;
  const epochs: TrainingLog['epochs'] = [];
  for await (const lines of new Input(name, createReadStream(name)).lines()) {
    for (const { text, place } of lines) {
      const record = text.trim() ? parseRecord(text.trim(), place) : undefined;
      if (record?.type !== 'epoch') continue;
      const { success, output, issues } = v.safeParse(Epoch, record);
      if (!success) {
        throw new ToxspanError(`${place}: an epoch's ${v.getDotPath(issues[0])} cannot be ${issues[0].received}`);
      }
      const previous = epochs.at(-1)?.epoch ?? 0;
      if (output.epoch <= previous) {
        throw new ToxspanError(`${place}: epoch ${output.epoch} follows epoch ${previous}; a log holds one run`);
      }
      if (epochs.push(output) > MAX_EPOCHS) throw new ToxspanError(`${place}: past the limit of ${MAX_EPOCHS} epochs`);
    }
  }
  if (epochs.length === 0) throw new ToxspanError(`${name}: the log holds no finished epoch`);
  return { name, epochs };
}
