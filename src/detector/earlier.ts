// Opens a detector of format 1 or 2 as one of today's. Their networks give each word labels in place of attributes.
// Format 2 adds each word's part in its passage's attributes, and its accurate kind blends two networks.
import * as v from 'valibot';
import type { Files } from '../common/bytes.js';
import { ToxspanError } from '../common/errors.js';
import { after } from '../common/later.js';
import { amount, count, probability } from '../common/schema.js';
import { logit } from '../kernels/logistic.js';
import type { TagScores } from '../steps/heads/viterbi.js';
import { ATTRIBUTE_OF, LABELS, LEARNED } from './attributes.js';
import { AttributesSchema, compactFrom, DETECTOR, ModeSchema, SizesSchema } from './manifest.js';
import type { Curve, OpenTransformer, SavedDetector } from './model.js';
import { type CompactWeights, compactNetwork } from './networks/compact.js';
import { FIRST_ATTRIBUTE, type Logits, MARK, type Network, OUTPUTS } from './networks/outputs.js';
import type { Dictionary } from './reading/dictionary.js';
import { PUNCTUATION, type Word } from './reading/word.js';

export const EarlierManifest = v.object({
  step: amount,
  anyText: ModeSchema,
  toxicPost: ModeSchema,
  sizes: v.optional(v.omit(SizesSchema, ['context']), { width: 12, local: 24, top: 16, outputs: 8 }),
  core: v.optional(count),
  attributes: v.optional(AttributesSchema),
  transformerShare: v.optional(probability),
});

/** Their outputs are today's two marks, the labels' logits, and the parts. */
const FIRST_LABEL = 2;
const FIRST_PART = FIRST_LABEL + LABELS.length;
const WIDTH = FIRST_PART + LEARNED.length;

/** The same outputs from the four heads of format 2's transformer. */
function joinHeads(heads: unknown[]): Logits {
  const columns = [[0, 'I'], [1, 'I'], ...LABELS.map((label) => [2, `I-${label}`])] as [head: number, tag: string][];
  const parts = LEARNED.map((name) => logit((heads[3] as Record<string, number>)[name]));
  const values = new Float32Array((heads[0] as TagScores).emissions.shape[0] * WIDTH).map((_, at) => {
    if (at % WIDTH >= FIRST_PART) return parts[(at % WIDTH) - FIRST_PART];
    const [head, tag] = columns[at % WIDTH];
    const { emissions, crf } = heads[head] as TagScores;
    const row = Math.floor(at / WIDTH) * crf.tags.length;
    return emissions.data[row + crf.tags.indexOf(tag)] - emissions.data[row];
  });
  return { values, step: WIDTH };
}

/**
 * Today's logits. A passage's attribute goes to the words that are likeliest to have its label. Without `toxicity`, the
 * curve of format 2, a word's attribute is its mark.
 */
function converted(words: readonly Word[], old: (word: number, output: number) => number, toxicity?: Curve): Logits {
  const step = OUTPUTS.length;
  const values = new Float32Array(words.length * step).fill(-Infinity);
  // They were trained on no other words.
  const known = [...words.keys()].filter(
    (i) => !(words[i].flags & PUNCTUATION) && (words[i].id >= 0 || /[a-z]/.test(words[i].key)),
  );
  const passage = LEARNED.map(
    (_, i) => words.reduce((sum, _, word) => sum + old(word, FIRST_PART + i), 0) / words.length,
  );
  const doubt = toxicity ? Math.min(0, toxicity.slope * passage[0] + toxicity.intercept) : 0;
  for (const word of known) values.set([old(word, 0) + doubt, old(word, 1)], word * step);
  for (const [i, label] of LABELS.entries()) {
    const attribute = ATTRIBUTE_OF[label];
    const fits = known.map((word) => {
      const best = Math.max(...LABELS.map((_, other) => old(word, FIRST_LABEL + other)));
      const behind = label === 'other' ? 0 : old(word, FIRST_LABEL + i) - best;
      return toxicity ? behind + Math.min(0, old(word, MARK)) : behind < 0 ? -Infinity : old(word, MARK);
    });
    const shift = toxicity ? passage[attribute] - Math.max(...fits) : 0;
    for (const [k, word] of known.entries()) values[word * step + FIRST_ATTRIBUTE + attribute] = fits[k] + shift;
  }
  return { values, step };
}

/** The compact network with today's outputs, as near as a choice of its own rows comes. Training may go on from it. */
function startingWeights({ sizes, layers, ...tables }: CompactWeights): CompactWeights {
  const rows = [0, 1, ...LEARNED.map((_, i) => (sizes.outputs < WIDTH ? MARK : FIRST_PART + i))];
  const pick = (data: Float32Array, width: number): Float32Array =>
    new Float32Array(rows.length * width).map((_, at) => data[rows[Math.floor(at / width)] * width + (at % width)]);
  const output = { data: pick(layers.output.data, sizes.top), shape: [rows.length, sizes.top] };
  const outputBias = { data: pick(layers.outputBias.data, 1), shape: [rows.length] };
  return { ...tables, sizes: { ...sizes, outputs: rows.length }, layers: { ...layers, output, outputBias } };
}

export function migrated(
  manifest: v.InferOutput<typeof EarlierManifest>,
  files: Files,
  dictionary: Dictionary,
): Omit<SavedDetector, 'id' | 'dictionary' | 'transformer'> {
  const {
    step,
    sizes,
    core = dictionary.words.length,
    anyText,
    toxicPost,
    attributes,
    transformerShare: share = 0,
  } = manifest;
  if (sizes.outputs < (attributes ? WIDTH : FIRST_PART))
    throw new ToxspanError(`${DETECTOR} is damaged: its network has too few outputs`);
  const weights = compactFrom(files, { step, core, sizes });

  const network = (open?: OpenTransformer): Network => {
    const small = compactNetwork(weights);
    const large = open?.(joinHeads);
    return (passages) =>
      after(large?.(passages), (others) =>
        small(passages).map(({ values, step }, i) => {
          const old = (word: number, output: number): number =>
            (1 - share) * values[word * step + output] + share * (others?.[i].values[word * WIDTH + output] ?? 0);
          return converted(passages[i], old, attributes?.[0]);
        }),
      );
  };
  return {
    languages: ['en'],
    anyText,
    toxicPost,
    // Only spans flagged a text in format 1.
    attributes: attributes ?? LEARNED.map(() => ({ slope: anyText.slope, intercept: anyText.intercept, flagFrom: 1 })),
    compact: share > 0 ? undefined : startingWeights(weights),
    network,
  };
}
