// The parts of detector.json that every format has, and the compact network's weights that they describe.
import * as v from 'valibot';
import type { Files } from '../common/bytes.js';
import { locate } from '../common/errors.js';
import { readSafetensors } from '../common/safetensors.js';
import { amount, count, probability, size } from '../common/schema.js';
import { LEARNED } from './attributes.js';
import { type CompactWeights, NGRAM_ROWS, shapesOf } from './networks/compact.js';
import { byteTensors, sized, WEIGHTS } from './reading/dictionary-files.js';

export const DETECTOR = 'detector.json';

const curve = { slope: amount, intercept: v.number() };
const units = v.pipe(size, v.maxValue(1024));
const fours = v.pipe(units, v.multipleOf(4));

export const ModeSchema = v.object({
  ...curve,
  threshold: probability,
  gate: probability,
  relative: v.optional(v.boolean()),
});
export const AttributesSchema = v.pipe(
  v.array(v.object({ ...curve, flagFrom: probability })),
  v.length(LEARNED.length),
);
export const SizesSchema = v.object({
  width: fours,
  local: fours,
  top: fours,
  outputs: units,
  context: v.optional(fours),
});
export const CompactSchema = v.object({ sizes: SizesSchema, core: count, step: amount });

export function compactFrom(files: Files, { sizes, core, step }: v.InferOutput<typeof CompactSchema>): CompactWeights {
  const floats = locate(WEIGHTS, () => readSafetensors(files[WEIGHTS]));
  const bytes = byteTensors(files);
  const layers = Object.fromEntries(
    Object.entries(shapesOf(sizes)).map(([name, shape]) => [
      name,
      { data: sized(name, floats.get(name)?.data, shape), shape },
    ]),
  ) as CompactWeights['layers'];
  return {
    sizes,
    step,
    layers,
    vectors: bytes('vectors', core, sizes.width),
    ngrams: bytes('ngrams', NGRAM_ROWS, sizes.width),
  };
}
