// The saved form of a detector: detector.json, words.txt and weights.safetensors. An accurate one also has the files
// of a pipeline's model, whose names start with `model.`.
import * as v from 'valibot';
import { encodeJson, type Files } from '../common/bytes.js';
import { ToxspanError } from '../common/errors.js';
import type { Tensor } from '../common/safetensors.js';
import type { JsonObject } from '../common/schema.js';
import { Checksums, checkSeal, checksum, decodeJson, fileOf, seal } from '../common/seal.js';
import { EarlierManifest, migrated } from './earlier.js';
import { AttributesSchema, CompactSchema, compactFrom, DETECTOR, ModeSchema } from './manifest.js';
import type { DetectorModel, SavedDetector } from './model.js';
import { type CompactWeights, compactNetwork, NGRAM_ROWS } from './networks/compact.js';
import { OUTPUTS } from './networks/outputs.js';
import { loadDictionary, saveDictionary } from './reading/dictionary-files.js';

export { DETECTOR };

const MODEL = 'model.';

const Seal = v.object({ formatVersion: v.number(), checksums: Checksums });
const Manifest = v.object({
  languages: v.pipe(v.array(v.pipe(v.string(), v.regex(/^[a-z]{2}$/))), v.nonEmpty()),
  anyText: ModeSchema,
  toxicPost: ModeSchema,
  attributes: AttributesSchema,
  compact: v.optional(CompactSchema),
  exitBelow: v.optional(v.number()),
});

/** `training` says how it was made. Nothing reads it back. */
export function saveDetector(model: DetectorModel, training: JsonObject): Files {
  const { dictionary, compact, transformer = {}, languages, anyText, toxicPost, attributes } = model;
  const tensors: [string, Tensor][] = [];
  const settings: v.InferOutput<typeof Manifest> = { languages: [...languages], anyText, toxicPost, attributes };
  if (compact) {
    const { sizes, vectors, ngrams, step, layers } = compact;
    settings.compact = { sizes, core: vectors.length / sizes.width, step };
    tensors.push(
      ...Object.entries(layers),
      ['vectors', { data: vectors, shape: [settings.compact.core, sizes.width] }],
      ['ngrams', { data: ngrams, shape: [NGRAM_ROWS, sizes.width] }],
    );
  }
  const files = saveDictionary(dictionary, tensors);
  for (const [name, bytes] of Object.entries(transformer)) files[MODEL + name] = bytes;
  return { ...files, [DETECTOR]: encodeJson({ ...seal(files, DETECTOR), ...settings, training }) };
}

/** All of a detector's files, from the bytes of its detector.json. */
export function detectorFileNames(manifest: Uint8Array): string[] {
  return [...Object.keys(decodeJson({ [DETECTOR]: manifest }, DETECTOR, Seal).checksums), DETECTOR];
}

export const hasTransformer = (files: Files): boolean =>
  detectorFileNames(files[DETECTOR]).some((name) => name.startsWith(MODEL));

/** `trusted` files, those inside the package, skip their checksums. */
export function loadDetectorModel(files: Files, trusted = false): SavedDetector {
  const { formatVersion, checksums } = decodeJson(files, DETECTOR, Seal);
  if (!trusted) checkSeal(files, checksums);
  const dictionary = loadDictionary(files);
  const own = Object.keys(checksums).filter((name) => name.startsWith(MODEL));
  const transformer =
    own.length > 0 ? Object.fromEntries(own.map((name) => [name.slice(MODEL.length), fileOf(files, name)])) : undefined;
  const idOf = (settings: object): string =>
    `detector-${checksum(encodeJson([checksums, settings]))
      .toString(16)
      .padStart(8, '0')}`;
  if (formatVersion < 3) {
    const earlier = decodeJson(files, DETECTOR, EarlierManifest);
    return { id: idOf(earlier), dictionary, transformer, ...migrated(earlier, files, dictionary) };
  }

  const settings = decodeJson(files, DETECTOR, Manifest);
  if (!transformer && settings.compact?.sizes.outputs !== OUTPUTS.length)
    throw new ToxspanError(`${DETECTOR} is damaged: it describes no network with ${OUTPUTS.length} outputs`);
  const compact = settings.compact && compactFrom(files, settings.compact);
  return {
    ...settings,
    id: idOf(settings),
    dictionary,
    compact,
    transformer,
    network: (open) => open?.() ?? compactNetwork(compact as CompactWeights),
  };
}
