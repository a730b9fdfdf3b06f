// Files as bytes, in any runtime.
import { mapValues } from './records.js';

/** A folder's files, by name. */
export type Files = Record<string, Uint8Array>;

/**
 * The same, as `fetch` and a file picker give them.
 * @inline
 */
export type GivenFiles = { readonly [name: string]: Uint8Array | ArrayBuffer };

/** Views of the same bytes. What is no buffer is left for the reader of that file to refuse. */
export function asFiles(files: GivenFiles): Files {
  if (typeof files !== 'object' || files === null) return files;
  return mapValues(files, (bytes) => {
    if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    // By tag and not `instanceof`, which fails for a buffer from another realm.
    return /ArrayBuffer$/.test(bytes?.[Symbol.toStringTag]) ? new Uint8Array(bytes) : (bytes as never);
  });
}

/** How a back end reads pretrained files. */
export interface FileAccess {
  /** The lines of a text file, unpacked if it is gzipped. */
  lines(path: string): AsyncIterable<string>;
  /** One file of a model folder, or of a model on the Hugging Face hub; undefined if the model has no such file. */
  modelFile(nameOrFolder: string, file: string): Promise<Uint8Array | undefined>;
}

export function encodeJson(value: unknown): Uint8Array {
  return new TextEncoder().encode(`${JSON.stringify(value, null, 2)}\n`);
}

export function decodeBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  // A plain loop, since the embedded model has megabytes to decode.
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}
