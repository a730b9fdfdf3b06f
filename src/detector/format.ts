// The saved form of a detector: detector.json, words.txt and weights.safetensors.
import * as v from 'valibot';
import { encodeJson, type Files } from '../common/bytes.js';
import { locate } from '../common/errors.js';
import { readSafetensors } from '../common/safetensors.js';
import { amount, type JsonObject, probability } from '../common/schema.js';
import { checkSeal, checksum, decodeJson, seal } from '../common/seal.js';
import type { Dictionary } from './dictionary.js';
import { byteTensors, loadDictionary, saveDictionary, sized, WEIGHTS, WORDS } from './dictionary-files.js';
import { type Layers, NGRAM_ROWS, SHAPES, WIDTH } from './network.js';

export const DETECTOR = 'detector.json';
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
  const { words } = dictionary;
  const tensors = new Map<string, { data: Float32Array | Int8Array; shape: number[] }>([
    ...Object.entries(SHAPES).map(([name, shape]) => [name, { data: layers[name as keyof Layers], shape }] as const),
    ['vectors', { data: vectors, shape: [words.length, WIDTH] }],
    ['ngrams', { data: ngrams, shape: [NGRAM_ROWS, WIDTH] }],
  ]);
  const files = saveDictionary(dictionary, tensors);
  return { ...files, [DETECTOR]: encodeJson({ ...seal(files), step, anyText, toxicPost, training }) };
}

/** The id changes with any weight or setting. `trusted` files, those inside the package, skip their checksums. */
export function loadDetectorModel(files: Files, trusted = false): DetectorModel & { id: string } {
  const { checksums, ...settings } = decodeJson(files, DETECTOR, Manifest);
  if (!trusted) checkSeal(files, checksums);
  const dictionary = loadDictionary(files);
  const floats = locate(WEIGHTS, () => readSafetensors(files[WEIGHTS]));
  const bytes = byteTensors(files);
  const layers = Object.entries(SHAPES).map(([name, shape]) => [name, sized(name, floats.get(name)?.data, shape)]);
  const sum = checksum(encodeJson([checksums, settings]));
  return {
    ...settings,
    id: `detector-${sum.toString(16).padStart(8, '0')}`,
    dictionary,
    vectors: bytes('vectors', dictionary.words.length, WIDTH),
    ngrams: bytes('ngrams', NGRAM_ROWS, WIDTH),
    layers: Object.fromEntries(layers),
  };
}
