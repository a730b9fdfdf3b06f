// What a grid's run keeps in its folder about how it predicts: its decoding, and the runs that it combines.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { ToxspanError } from '../common/errors.js';
import { amount, size } from '../common/schema.js';
import { Decoding, type DecodingOptions } from '../decoding/decode.js';
import { COMBINATIONS, type EnsembleOptions } from '../pipeline/ensemble.js';
import { MANIFEST } from '../pipeline/saving/format.js';

export const RECORD = 'run.json';

const RunRecord = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    protocol: v.string(),
    decoding: v.optional(Decoding),
    members: v.optional(v.array(v.string())),
    memberFolders: v.optional(v.array(v.string())),
    seeds: v.optional(size),
    combine: v.optional(v.picklist(COMBINATIONS)),
    weights: v.optional(v.array(amount)),
  }),
);

/** One model's folder, with the decoding that was tuned for it; or the folders of an ensemble's members. */
export type Saved = { folder: string; decoding?: DecodingOptions } | { members: string[]; options: EnsembleOptions };

/** Each seed of a member has that member's weight. */
export function ensembleOptions(
  { seeds = 1, combine, weights }: EnsembleOptions & { seeds?: number },
  decoding?: DecodingOptions,
): EnsembleOptions {
  return { combine, weights: weights?.flatMap((weight) => Array(seeds).fill(weight)), ...decoding };
}

/** A `run.json` that is none of ours is left alone. */
async function recordIn(folder: string): Promise<v.InferOutput<typeof RunRecord> | undefined> {
  if (!existsSync(join(folder, RECORD))) return undefined;
  const { success, output } = v.safeParse(RunRecord, await readFile(join(folder, RECORD), 'utf8'));
  return success ? output : undefined;
}

export async function savedIn(folder: string): Promise<Saved> {
  const record = await recordIn(folder);
  if (!record?.members || existsSync(join(folder, MANIFEST))) return { folder, decoding: record?.decoding };
  const members = record.memberFolders?.map((path) => join(folder, path));
  if (!members) {
    throw new ToxspanError(
      `${folder} does not say where its members are; run its grid again, which trains nothing anew`,
    );
  }
  const lost = members.find((member) => !existsSync(join(member, MANIFEST)) && !existsSync(join(member, RECORD)));
  if (lost) throw new ToxspanError(`${folder} is built on the run in ${lost}, which is missing`);
  const alone = members.length === 1 && record.combine !== 'vote' && (await savedIn(members[0]));
  if (alone && 'folder' in alone && !alone.decoding) return { ...alone, decoding: record.decoding ?? {} };
  return { members, options: ensembleOptions(record, record.decoding) };
}

/** The folders of all the trained models that a folder stands for. */
export async function trainedFolders(folder: string): Promise<string[]> {
  const saved = await savedIn(folder);
  return 'folder' in saved ? [saved.folder] : (await Promise.all(saved.members.map(trainedFolders))).flat();
}
