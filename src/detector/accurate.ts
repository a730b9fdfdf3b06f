// The accurate detector that ships in the package.
import type { Backend } from '../backends/backend.js';
import { asFiles, decodeBase64, type Files, type GivenFiles } from '../common/bytes.js';
import { noOptions } from '../common/choices.js';
import { OptionError, ToxspanError } from '../common/errors.js';
// Not an import(), which would split a web worker's bundle. Some bundlers refuse that until they are configured.
import { PACKED_FILES } from './accurate.generated.cjs';
import { detectorFromFiles, detectorOn } from './any.js';
import type { AsyncDetector, Detector } from './detector.js';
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

function checked(caller: string, given: GivenFiles): Files {
  const files = asFiles(given);
  if (files?.[DETECTOR] instanceof Uint8Array) return files;
  throw new ToxspanError(`${caller} ${DETECTOR} and the files beside it, each a Uint8Array by name`);
}

/**
 * The accurate detector, with the functions of `toxspan/detect`. Only loading is asynchronous, and it happens once.
 *
 * @param files those of a detector of your own, of any kind, to open in its place
 * @example (await loadAccurate()).censor('Eres un idiota') // 'Eres un ******'
 */
export async function loadAccurate(files?: GivenFiles): Promise<Detector> {
  noOptions('loadAccurate', arguments[1]);
  if (files !== undefined) return detectorFromFiles(checked('loadAccurate takes nothing, or', files));
  shipped ??= accurateFiles()
    .then((own) => detectorFromFiles(own, true))
    .catch((error) => {
      shipped = undefined;
      throw error;
    });
  return shipped;
}

/**
 * The same on a back end of your choice, such as `webgpu`. Its functions give promises, and calls that are made
 * together share their batches.
 *
 * @example await (await loadAccurateOn(await loadBackend('webgpu'))).censor('You are an idiot.')
 */
export async function loadAccurateOn(backend: Backend, files?: GivenFiles): Promise<AsyncDetector> {
  noOptions('loadAccurateOn', arguments[2]);
  if (!Array.isArray(backend?.provides))
    throw new OptionError('loadAccurateOn takes a back end, such as one from loadBackend or tfjsBackend');
  if (files === undefined) return detectorOn(backend, await accurateFiles(), true);
  return detectorOn(backend, checked('After the back end, loadAccurateOn takes nothing, or', files));
}
