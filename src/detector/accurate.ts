// The accurate detector that ships in the package.
import { decodeBase64, type Files } from '../common/bytes.js';
import { ToxspanError } from '../common/errors.js';
// Not an import(), which would split a web worker's bundle. Some bundlers refuse that until they are configured.
import { PACKED_FILES } from './accurate.generated.cjs';
import { detectorFromFiles } from './any.js';
import type { Detector } from './detector.js';
import { DETECTOR } from './format.js';

let shipped: Promise<Detector> | undefined;

async function unpack(text: string): Promise<Uint8Array> {
  const stream = new Blob([decodeBase64(text)]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @internal */
export async function accurateFiles(): Promise<Files> {
  const files: Files = {};
  for (const [name, text] of Object.entries(PACKED_FILES)) files[name] = await unpack(text);
  return files;
}

/**
 * The accurate detector, with the functions of `toxspan/detect`. Only loading is asynchronous, and it happens once.
 *
 * @param files those of a detector of your own, of any kind, to open in its place
 * @example (await loadAccurate()).analyze('Women belong in the kitchen.').flagged // true
 */
export async function loadAccurate(files?: Files): Promise<Detector> {
  if (files !== undefined) {
    if (files?.[DETECTOR] instanceof Uint8Array) return detectorFromFiles(files);
    throw new ToxspanError(
      `loadAccurate takes nothing, or ${DETECTOR} and the files beside it, each a Uint8Array by name`,
    );
  }
  shipped ??= accurateFiles()
    .then((own) => detectorFromFiles(own, true))
    .catch((error) => {
      shipped = undefined;
      throw error;
    });
  return shipped;
}
