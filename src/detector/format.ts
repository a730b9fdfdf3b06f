// The saved form of a detector: detector.json, words.txt and weights.safetensors. An accurate one also has the files
// of a pipeline's model, whose names start with `model.`.
import * as v from 'valibot';
import { encodeJson, type Files } from '../common/bytes.js';
import { locate, ToxspanError } from '../common/errors.js';
import { readSafetensors } from '../common/safetensors.js';
import { amount, count, type JsonObject, probability, size } from '../common/schema.js';
import { Checksums, checkSeal, checksum, decodeJson, fileOf, seal } from '../common/seal.js';
import { LEARNED } from './attributes.js';
import type { Curve, Mode, ScoringModel } from './model.js';
import { type CompactWeights, compactNetwork, NGRAM_ROWS, shapesOf } from './networks/compact.js';
import { FIRST_ATTRIBUTE, OUTPUTS, readOutputs } from './networks/outputs.js';
import type { Dictionary } from './reading/dictionary.js';
import { byteTensors, loadDictionary, saveDictionary, sized, WEIGHTS } from './reading/dictionary-files.js';

export const DETECTOR = 'detector.json';
const MODEL = 'model.';

const curve = { slope: amount, intercept: v.number() };
const mode = v.object({ ...curve, threshold: probability, gate: probability, relative: v.optional(v.boolean()) });
const fours = v.pipe(size, v.multipleOf(4), v.maxValue(1024));
const Manifest = v.object({
  step: amount,
  anyText: mode,
  toxicPost: mode,
  // Format 1 has none of these four.
  sizes: v.optional(v.object({ width: fours, local: fours, top: fours, outputs: fours })),
  core: v.optional(count),
  attributes: v.optional(v.pipe(v.array(v.object({ ...curve, flagFrom: probability })), v.length(LEARNED.length))),
  transformerShare: v.optional(probability),
  checksums: Checksums,
});
const FORMAT_1_SIZES = { width: 12, local: 24, top: 16, outputs: 8 };

export interface Calibration {
  anyText: Mode;
  toxicPost: Mode;
  /** In the order of `LEARNED`. A detector of format 1 has none. */
  attributes?: (Curve & { flagFrom: number })[];
}

export interface DetectorModel extends Calibration {
  dictionary: Dictionary;
  compact: CompactWeights;
  /** A saved pipeline, and its share in the outputs. */
  transformer?: { files: Files; share: number };
}

/** A model as the scorer takes it. Without `raw`, its compact network runs alone. */
export function scoringModel(model: DetectorModel, raw = compactNetwork(model.compact)): ScoringModel {
  const { dictionary, anyText, toxicPost, attributes } = model;
  const flagFrom = attributes?.map((attribute) => attribute.flagFrom);
  return { dictionary, anyText, toxicPost, flagFrom, network: readOutputs(raw, attributes) };
}

/** `training` says how it was made. Nothing reads it back. */
export function saveDetector(model: DetectorModel, training: JsonObject): Files {
  const { dictionary, compact, transformer, anyText, toxicPost, attributes } = model;
  const { sizes, vectors, ngrams, step, layers } = compact;
  const core = vectors.length / sizes.width;
  const files = saveDictionary(dictionary, [
    ...Object.entries(layers),
    ['vectors', { data: vectors, shape: [core, sizes.width] }],
    ['ngrams', { data: ngrams, shape: [NGRAM_ROWS, sizes.width] }],
  ]);
  for (const [name, bytes] of Object.entries(transformer?.files ?? {})) files[MODEL + name] = bytes;
  const settings = { sizes, core, step, anyText, toxicPost, attributes, transformerShare: transformer?.share };
  return { ...files, [DETECTOR]: encodeJson({ ...seal(files, DETECTOR), ...settings, training }) };
}

/** All of a detector's files, from the bytes of its detector.json. */
export function detectorFileNames(manifest: Uint8Array): string[] {
  return [...Object.keys(decodeJson({ [DETECTOR]: manifest }, DETECTOR, Manifest).checksums), DETECTOR];
}

export const hasTransformer = (files: Files): boolean =>
  decodeJson(files, DETECTOR, Manifest).transformerShare !== undefined;

/** The id changes with any weight or setting. `trusted` files, those inside the package, skip their checksums. */
export function loadDetectorModel(files: Files, trusted = false): DetectorModel & { id: string } {
  const { checksums, ...settings } = decodeJson(files, DETECTOR, Manifest);
  if (!trusted) checkSeal(files, checksums);
  const dictionary = loadDictionary(files);
  const {
    step,
    sizes = FORMAT_1_SIZES,
    core = dictionary.words.length,
    transformerShare: share,
    ...calibration
  } = settings;
  if (sizes.outputs < (calibration.attributes ? OUTPUTS : FIRST_ATTRIBUTE))
    throw new ToxspanError(`${DETECTOR} is damaged: its network has too few outputs`);
  const floats = locate(WEIGHTS, () => readSafetensors(files[WEIGHTS]));
  const bytes = byteTensors(files);
  const layers = Object.fromEntries(
    Object.entries(shapesOf(sizes)).map(([name, shape]) => [
      name,
      { data: sized(name, floats.get(name)?.data, shape), shape },
    ]),
  ) as CompactWeights['layers'];
  const own = Object.keys(checksums).filter((name) => name.startsWith(MODEL));
  return {
    ...calibration,
    id: `detector-${checksum(encodeJson([checksums, settings]))
      .toString(16)
      .padStart(8, '0')}`,
    dictionary,
    compact: {
      sizes,
      step,
      layers,
      vectors: bytes('vectors', core, sizes.width),
      ngrams: bytes('ngrams', NGRAM_ROWS, sizes.width),
    },
    transformer:
      share === undefined
        ? undefined
        : { share, files: Object.fromEntries(own.map((name) => [name.slice(MODEL.length), fileOf(files, name)])) },
  };
}
