// The JSON file of a saved folder: its format version, and the checksums of the files beside it.
import crc32 from 'crc-32';
import * as v from 'valibot';
import type { Files } from './bytes.js';
import { ToxspanError } from './errors.js';
import { size } from './schema.js';

/** The format version that is written of each kind of file, by the name of its JSON file. All earlier ones are read. */
const VERSIONS = { 'toxspan.json': 3, 'checkpoint.json': 1, 'detector.json': 3 };
type Kind = keyof typeof VERSIONS;

/** Plain names only, so that a saved folder cannot point outside itself. */
export const Checksums = /* @__PURE__ */ v.record(v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)), v.number());

/** Reads a JSON file that carries a `formatVersion`, and refuses a newer one before looking at the rest. */
export function decodeJson<S extends v.GenericSchema>(files: Files, name: Kind, schema: S): v.InferOutput<S> {
  const check = <T extends v.GenericSchema>(against: T, value: unknown): v.InferOutput<T> => {
    const result = v.safeParse(against, value);
    if (result.success) return result.output;
    const [issue] = result.issues;
    throw new ToxspanError(`${name} is damaged: ${[v.getDotPath(issue), issue.message].filter(Boolean).join(': ')}`);
  };
  const text = new TextDecoder().decode(fileOf(files, name));
  const json = check(v.pipe(v.string(), v.parseJson(), v.looseObject({ formatVersion: size })), text);
  if (json.formatVersion > VERSIONS[name]) {
    throw new ToxspanError(
      `${name} has format version ${json.formatVersion}, but this toxspan reads up to ${VERSIONS[name]}; upgrade toxspan`,
    );
  }
  return check(schema, json);
}

export function fileOf(files: Files, name: string): Uint8Array {
  if (!files[name]) throw new ToxspanError(`${name} is missing`);
  return files[name];
}

export function checksum(bytes: Uint8Array): number {
  return crc32.buf(bytes) >>> 0;
}

/** The fields with which a JSON file vouches for the files beside it. */
export function seal(files: Files, kind: Kind): { formatVersion: number; checksums: Record<string, number> } {
  const checksums = Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, checksum(bytes)]));
  return { formatVersion: VERSIONS[kind], checksums };
}

export function checkSeal(files: Files, checksums: Record<string, number>): void {
  for (const [name, expected] of Object.entries(checksums)) {
    if (checksum(fileOf(files, name)) !== expected) throw new ToxspanError(`${name} is damaged: its checksum is wrong`);
  }
}
