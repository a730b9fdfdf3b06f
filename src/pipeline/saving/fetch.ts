// Opens a saved model from a web address, in any runtime that has `fetch`.

import * as v from 'valibot';
import type { Files } from '../../common/bytes.js';
import { locate, OptionError, quote, ToxspanError } from '../../common/errors.js';
import { parseOptions, unchecked } from '../../common/schema.js';
import { Loading, type LoadOptions, type Model, modelFromFiles } from '../model.js';
import { MANIFEST, planOf, readManifest } from './format.js';

/** The options of `fetchModel`. */
export interface FetchModelOptions extends LoadOptions {
  /** Cancels the downloads, and the call then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Sent with every request, such as `Authorization`. */
  headers?: Record<string, string>;
}

/** The address of the model's folder, whose path ends in a slash. */
function folderOf(url: string | URL): URL {
  const base = globalThis.location?.href;
  if (!(typeof url === 'string' || url instanceof URL) || !URL.canParse(url, base)) {
    throw new OptionError(
      `fetchModel: the address must be a URL, but is ${quote(url)}; loadModel of toxspan/node opens a folder`,
    );
  }
  const folder = new URL(url, base);
  folder.pathname = folder.pathname.replace(/\/toxspan\.json$|\/?$/, '/');
  return folder;
}

function requestOf({ signal, headers }: FetchModelOptions): RequestInit {
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw new OptionError(`fetchModel: signal must be an AbortSignal, but is ${quote(signal)}`);
  }
  try {
    return { signal, headers: new Headers(headers) };
  } catch {
    // Only their names are shown, since a value may be a secret.
    throw new OptionError(
      `fetchModel: headers must give a string for each name, but are ${quote(typeof headers === 'object' ? Object.keys(Object(headers)) : headers)}`,
    );
  }
}

/**
 * Downloads the files that `saveModel` wrote, and opens them as `modelFromFiles` does.
 *
 * @param url of the folder or its toxspan.json, and relative to the page or worker. Its query goes with every request.
 * @example await fetchModel('/models/entities')
 */
export async function fetchModel(url: string | URL, options: FetchModelOptions = {}): Promise<Model> {
  parseOptions('fetchModel', v.strictObject({ ...Loading.entries, signal: unchecked, headers: unchecked }), options);
  const { backend, steps = [], signal } = options;
  const [folder, request] = [folderOf(url), requestOf(options)];
  // Without the query, which may hold a secret.
  const place = `fetchModel: ${folder.protocol}//${folder.host}${folder.pathname}`;
  const download = async (name: string): Promise<Files> => {
    let response: Response;
    try {
      response = await fetch(new URL(name + folder.search, folder), request);
      if (response.ok) return { [name]: new Uint8Array(await response.arrayBuffer()) };
    } catch (cause) {
      signal?.throwIfAborted();
      throw new ToxspanError(`${place}${name} could not be downloaded: ${(cause as Error).message}`, { cause });
    }
    await response.body?.cancel();
    throw new ToxspanError(`${place}${name} could not be downloaded: the server answered ${response.status}`);
  };
  const files = await download(MANIFEST);
  const manifest = locate(place, () => readManifest(files));
  // A step that was not passed in shows before the weights are downloaded.
  locate(place, () => planOf(manifest, steps));
  Object.assign(files, ...(await Promise.all(Object.keys(manifest.checksums).map(download))));
  return locate(place, () => modelFromFiles(files, { backend, steps }));
}
