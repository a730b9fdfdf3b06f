// The features of the linear model, as hashes. Saved models depend on every constant here.
import { ToxspanError } from '../../common/errors.js';
import type { Token } from '../../spans/types.js';
import type { TokenizedText } from '../types.js';
import type { Templates } from './feature-templates.js';

/** The names of the features that one token has, such as `['suffix=ing', 'in-gazetteer']`. */
export type FeatureFunction = (tokens: readonly Token[], index: number, text: string) => readonly string[];

/** Token `t` has the features `buckets[starts[t]]` up to `buckets[starts[t + 1]]`. */
export interface Features {
  buckets: Int32Array;
  starts: Int32Array;
}

export interface FeatureSet {
  buckets: number;
  standard: boolean;
  features?: FeatureFunction;
  templates: Templates;
}

const BASIS = 0x811c9dc5 | 0;
const EDGE = 1;
export const SHORTEST_GRAM = 3;
export const LONGEST_GRAM = 5;
const CONTEXT_FEATURES = 10;

/** One round of FNV-1a. */
function mix(hash: number, value: number): number {
  return Math.imul(hash ^ value, 0x01000193);
}

function hashText(text: string): number {
  let hash = BASIS;
  for (let i = 0; i < text.length; i++) hash = mix(hash, text.charCodeAt(i));
  return hash;
}

/** Murmur's finaliser, since FNV's low bits are weak. */
function scramble(hash: number): number {
  const a = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const b = Math.imul(a ^ (a >>> 13), 0xc2b2ae35);
  return b ^ (b >>> 16);
}

function shapeCode(word: string, i: number): number {
  const code = word.charCodeAt(i);
  if (code > 127) return word[i] === word[i].toLowerCase() ? 120 : 88;
  if (code >= 97 && code <= 122) return 120;
  if (code >= 65 && code <= 90) return 88;
  return code >= 48 && code <= 57 ? 48 : code;
}

/** Runs of capitals, small letters and digits become X, x and 0, so `McCoy1` is `XxXx0`. */
export const shapeOf = (word: string): string =>
  word.replace(/./gs, (_, i) => String.fromCharCode(shapeCode(word, i))).replace(/(.)\1+/gs, '$1');

/** The hash of that shape, without making the string. */
function hashShape(word: string): number {
  let hash = BASIS;
  let previous = -1;
  for (let i = 0; i < word.length; i++) {
    const code = shapeCode(word, i);
    if (code !== previous) hash = mix(hash, code);
    previous = code;
  }
  return hash;
}

/** For each template, the hash of its feature at each token. */
function hashTemplates(tokens: readonly Token[], { list, valuesOf }: Templates): Int32Array[] {
  const sources = new Map(Array.from(valuesOf(tokens), ([source, values]) => [source, values.map(hashText)]));
  return list.map(({ name, parts }) => {
    const hashes = new Int32Array(tokens.length).fill(hashText(name));
    for (const { source, offset } of parts) {
      const values = sources.get(source) as number[];
      for (let t = 0, at = offset; t < tokens.length; t++, at++)
        hashes[t] = scramble(mix(hashes[t], at >= 0 && at < tokens.length ? values[at] : EDGE));
    }
    return hashes;
  });
}

/**
 * The standard features of a token are: a bias; the lower-cased word, its shape and its 3- to 5-grams, edges
 * included; the two words on each side; the shapes beside it; and the text's length, to a power of two. O(text).
 */
export function hashFeatures({ text, tokens }: TokenizedText, options: FeatureSet): Features {
  const { standard, features } = options;
  const own = features && tokens.map((_, index) => checkNames(features(tokens, index, text)));
  const lower = standard ? tokens.map((token) => token.text.toLowerCase()) : [];
  // Two edges pad each side, so token t is at t + 2.
  const words = new Int32Array(tokens.length + 4).fill(EDGE);
  const shapes = words.slice();
  const templated = hashTemplates(tokens, options.templates);
  let room = (own?.reduce((sum, names) => sum + names.length, 0) ?? 0) + templated.length * tokens.length;
  lower.forEach((word, t) => {
    words[t + 2] = scramble(hashText(word));
    shapes[t + 2] = scramble(hashShape(tokens[t].text));
    room += CONTEXT_FEATURES + (LONGEST_GRAM - SHORTEST_GRAM + 1) * (word.length + 1);
  });

  const buckets = new Int32Array(room);
  const starts = new Int32Array(tokens.length + 1);
  let size = 0;
  const add = (template: number, hash: number): void => {
    buckets[size++] = (scramble(hash + Math.imul(template, 0x9e3779b1)) >>> 1) % options.buckets;
  };
  for (let t = 0; t < tokens.length; t++) {
    if (standard) {
      add(0, 0);
      for (let i = 0; i < 5; i++) add(1 + i, words[t + i]);
      for (let i = 1; i < 4; i++) add(5 + i, shapes[t + i]);
      add(9, Math.clz32(tokens.length));
      const word = lower[t];
      for (let first = -1; first < word.length; first++) {
        let hash = BASIS;
        for (let at = first; at <= word.length && at < first + LONGEST_GRAM; at++) {
          hash = mix(hash, at < 0 || at === word.length ? EDGE : word.charCodeAt(at));
          if (at - first + 1 >= SHORTEST_GRAM) add(10, hash);
        }
      }
    }
    if (own) for (const name of own[t]) add(11, hashText(name));
    for (const hashes of templated) add(12, hashes[t]);
    starts[t + 1] = size;
  }
  return { buckets: buckets.subarray(0, size), starts };
}

function checkNames(names: readonly string[]): readonly string[] {
  if (Array.isArray(names) && names.every((name) => typeof name === 'string')) return names;
  throw new ToxspanError('hashedFeatures: the feature function must return an array of strings');
}
