// The saved form of a dictionary: words.txt, and two tensors of weights.safetensors, which a network's own may join.
import type { Files } from '../../common/bytes.js';
import { locate, ToxspanError } from '../../common/errors.js';
import { type Tensor, tensorBytes, writeSafetensors } from '../../common/safetensors.js';
import { fileOf } from '../../common/seal.js';
import { Dictionary } from './dictionary.js';

export const WORDS = 'words.txt';
export const WEIGHTS = 'weights.safetensors';

export function saveDictionary(dictionary: Dictionary, others: Iterable<[string, Tensor]> = []): Files {
  const { words, rudeness, english } = dictionary;
  const tensors = new Map(others)
    .set('rudeness', { data: rudeness, shape: [words.length] })
    .set('english', { data: english, shape: [words.length] });
  return { [WORDS]: new TextEncoder().encode(words.join(' ')), [WEIGHTS]: writeSafetensors(tensors) };
}

/** The tensor's data, which must be there and fit the shape. */
export function sized<T extends { length: number }>(name: string, data: T | undefined, shape: number[]): T {
  if (data?.length === shape.reduce((a, b) => a * b)) return data;
  throw new ToxspanError(`${WEIGHTS} is damaged: it needs ${name} of the shape [${shape}]`);
}

/** Gives the one-byte tensors of weights.safetensors by name. */
export function byteTensors(files: Files): (name: string, ...shape: number[]) => Int8Array {
  const file = fileOf(files, WEIGHTS);
  const all = locate(WEIGHTS, () => tensorBytes(file));
  return (name, ...shape) => {
    const { buffer, byteOffset, length } = sized(name, all.get(name)?.bytes, shape);
    return new Int8Array(buffer, byteOffset, length).slice();
  };
}

export function loadDictionary(files: Files): Dictionary {
  const words = new TextDecoder().decode(fileOf(files, WORDS)).split(' ');
  const bytes = byteTensors(files);
  return new Dictionary(words, bytes('rudeness', words.length), bytes('english', words.length));
}
