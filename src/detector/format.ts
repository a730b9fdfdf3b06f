// The saved form of a detector: detector.json, words.txt and weights.safetensors.
import * as v from 'valibot';
import { encodeJson, type Files } from '../common/bytes.js';
import { locate, ToxspanError } from '../common/errors.js';
import { readSafetensors, tensorBytes, writeSafetensors } from '../common/safetensors.js';
import { amount, type JsonObject, probability } from '../common/schema.js';
import { checkSeal, checksum, decodeJson, fileOf, seal } from '../common/seal.js';
import { Dictionary } from './dictionary.js';
import { type Layers, NGRAM_ROWS, SHAPES, WIDTH } from './network.js';

export const DETECTOR = 'detector.json';
const WORDS = 'words.txt';
const WEIGHTS = 'weights.safetensors';
export const DETECTOR_FILES = [WORDS, WEIGHTS, DETECTOR];

const Mode = v.object({
  slope: amount,
  intercept: v.number(),
  threshold: probability,
  gate: probability,
  relative: v.optional(v.boolean()),
});
const Manifest = v.object({
  step: amount,
  anyText: Mode,
  toxicPost: Mode,
  checksums: v.object({ [WORDS]: v.number(), [WEIGHTS]: v.number() }),
});

/**
 * How one output is read. A probability is sigmoid(slope × logit + intercept). A `relative` threshold is a share of
 * the likeliest word's probability.
 */
export type Mode = v.InferOutput<typeof Mode>;

export interface DetectorModel {
  dictionary: Dictionary;
  /** [words, WIDTH] and [NGRAM_ROWS, WIDTH], in multiples of `step`. */
  vectors: Int8Array;
  ngrams: Int8Array;
  step: number;
  layers: Layers;
  anyText: Mode;
  toxicPost: Mode;
}

/** `training` says how it was made. Nothing reads it back. */
export function saveDetector(model: DetectorModel, training: JsonObject): Files {
  const { dictionary, vectors, ngrams, step, layers, anyText, toxicPost } = model;
  const { words, rudeness, english } = dictionary;
  const tensors = new Map<string, { data: Float32Array | Int8Array; shape: number[] }>([
    ...Object.entries(SHAPES).map(([name, shape]) => [name, { data: layers[name as keyof Layers], shape }] as const),
    ['vectors', { data: vectors, shape: [words.length, WIDTH] }],
    ['ngrams', { data: ngrams, shape: [NGRAM_ROWS, WIDTH] }],
    ['rudeness', { data: rudeness, shape: [words.length] }],
    ['english', { data: english, shape: [words.length] }],
  ]);
  const files = { [WORDS]: new TextEncoder().encode(words.join(' ')), [WEIGHTS]: writeSafetensors(tensors) };
  return { ...files, [DETECTOR]: encodeJson({ ...seal(files), step, anyText, toxicPost, training }) };
}

/** The id changes with any weight or setting. `trusted` files, those inside the package, skip their checksums. */
export function loadDetectorModel(files: Files, trusted = false): DetectorModel & { id: string } {
  const { checksums, ...settings } = decodeJson(files, DETECTOR, Manifest);
  if (!trusted) checkSeal(files, checksums);
  const words = new TextDecoder().decode(fileOf(files, WORDS)).split(' ');
  const [floats, all] = locate(WEIGHTS, () => [readSafetensors(files[WEIGHTS]), tensorBytes(files[WEIGHTS])] as const);
  const sized = <T extends { length: number }>(name: string, data: T | undefined, shape: number[]): T => {
    if (data?.length === shape.reduce((a, b) => a * b)) return data;
    throw new ToxspanError(`${WEIGHTS} is damaged: it needs ${name} of the shape [${shape}]`);
  };
  const bytes = (name: string, ...shape: number[]): Int8Array => {
    const { buffer, byteOffset, length } = sized(name, all.get(name)?.bytes, shape);
    return new Int8Array(buffer, byteOffset, length).slice();
  };
  const layers = Object.entries(SHAPES).map(([name, shape]) => [name, sized(name, floats.get(name)?.data, shape)]);
  const sum = checksum(encodeJson([checksums, settings]));
  return {
    ...settings,
    id: `detector-${sum.toString(16).padStart(8, '0')}`,
    dictionary: new Dictionary(words, bytes('rudeness', words.length), bytes('english', words.length)),
    vectors: bytes('vectors', words.length, WIDTH),
    ngrams: bytes('ngrams', NGRAM_ROWS, WIDTH),
    layers: Object.fromEntries(layers),
  };
}
