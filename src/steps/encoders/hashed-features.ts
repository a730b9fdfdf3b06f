// The linear model's encoder: each token's vector is the sum of its features' rows in a table.
import * as v from 'valibot';
import { OptionError } from '../../common/errors.js';
import { amount, dropoutRate, parseOptions, size } from '../../common/schema.js';
import type { Random } from '../../kernels/random.js';
import type { Parameter } from '../parameter.js';
import type { Encoder } from '../types.js';
import { checkProbes, makeProbes } from './feature-probes.js';
import { compileTemplates, TemplateOptions } from './feature-templates.js';
import { type FeatureFunction, type FeatureSet, type Features, hashFeatures } from './hashed-templates.js';

/** The options of `hashedFeatures`. */
export interface HashedFeaturesOptions {
  /** Rows in the table; 262,144 if left out. */
  buckets?: number;
  /**
   * Attributes of the tokens, by name or by CoNLL column. Each gives the features that are usual for chunking: its
   * values up to two tokens away, and their neighbouring pairs and triples. The word's pairs with its two neighbours
   * are added too. A column that only `templates` names is read as well, and gives only those features.
   */
  columns?: readonly (string | number)[];
  /** More features, such as `2[-1]|text[0]`: column 2 of the token before, together with this token's word. */
  templates?: readonly string[];
  /**
   * Lists of words and phrases, by name. The longest entries, from left to right and in any letter case, mark tokens
   * as B, I or O. The marks of a token and its two neighbours are features, and a template can read them as a column.
   */
  gazetteers?: Readonly<Record<string, readonly string[]>>;
  /**
   * Features of your own. Functions are not saved, so pass this step in again to load the model. Loading refuses a
   * function that gives other features for a few made-up texts. A change that shows in none of them goes unnoticed.
   */
  features?: FeatureFunction;
  /**
   * Whether the standard features are used too; true if left out. They are the lower-cased word, its shape and its
   * character 3- to 5-grams; the two words on each side and the shapes beside it; and the text's length.
   */
  standard?: boolean;
  /** The share of features left out in training; 0 by default. */
  dropout?: number;
  /** A token's gradients smaller than this count as 0, which soon spares training most of its work. 0 if left out. */
  minGradient?: number;
  /** The vectors' width beside other encoders; 16 if left out. Alone under a tagging head, the table holds the tags' scores. */
  width?: number;
}

const Options = v.strictObject({
  buckets: v.optional(v.pipe(size, v.maxValue(2 ** 24, 'must be 16777216 or less')), 2 ** 18),
  features: v.optional(v.union([v.function(), v.literal('custom')])),
  standard: v.optional(v.boolean(), true),
  dropout: v.optional(dropoutRate, 0),
  minGradient: v.optional(amount, 0),
  width: v.optional(size, 16),
  ...TemplateOptions.entries,
});

type Config = Omit<v.InferOutput<typeof Options>, 'features'>;

function dropFeatures({ buckets, starts }: Features, rate: number, random: Random): Features {
  const kept = { buckets: new Int32Array(buckets.length), starts: new Int32Array(starts.length) };
  for (let t = 1, i = 0, size = 0; t < starts.length; t++) {
    for (; i < starts[t]; i++) if (random() >= rate) kept.buckets[size++] = buckets[i];
    kept.starts[t] = size;
  }
  return kept;
}

function sumRows(table: Parameter, texts: Features[], factor: number, sums: Float32Array): void {
  const { data, rowWidth: width } = table;
  let at = 0;
  for (const { buckets, starts } of texts) {
    for (let t = 1; t < starts.length; t++, at += width) {
      const end = starts[t];
      // Four columns at a time, in independent sums. Past the row's end, its last column is summed again.
      for (let first = 0; first < width; first += 4) {
        const second = Math.min(first + 1, width - 1);
        const third = Math.min(first + 2, width - 1);
        const fourth = Math.min(first + 3, width - 1);
        let a = 0;
        let b = 0;
        let c = 0;
        let d = 0;
        for (let i = starts[t - 1]; i < end; i++) {
          const row = Math.imul(buckets[i], width);
          a += data[row + first];
          b += data[row + second];
          c += data[row + third];
          d += data[row + fourth];
        }
        sums[at + first] = factor * a;
        sums[at + second] = factor * b;
        sums[at + third] = factor * c;
        sums[at + fourth] = factor * d;
      }
    }
  }
}

function spreadGradient(
  table: Parameter,
  texts: Features[],
  factor: number,
  gradient: Float32Array,
  least: number,
): void {
  const row = new Float32Array(table.rowWidth);
  let at = 0;
  for (const { buckets, starts } of texts) {
    for (let t = 1; t < starts.length; t++, at += table.rowWidth) {
      let small = 0;
      for (let column = 0; column < row.length; column++) {
        row[column] = gradient[at + column];
        if (!(Math.abs(row[column]) < least)) continue;
        row[column] = 0;
        small++;
      }
      if (small === row.length) continue;
      for (let i = starts[t - 1]; i < starts[t]; i++) table.addRowGradient(buckets[i], row, 0, factor);
    }
  }
}

/** The options with their defaults, and the features that they stand for. */
export function featureSet(options: HashedFeaturesOptions): { config: Config; set: FeatureSet } {
  const { features, ...config } = parseOptions('hashedFeatures', Options, options);
  if (features === 'custom') {
    throw new OptionError(
      'hashedFeatures: the model was trained with a feature function; pass that step in, as { steps: [hashedFeatures({ features })] }',
    );
  }
  const set = { ...config, features: options.features, templates: compileTemplates(config) };
  if (!features && !config.standard && set.templates.list.length === 0) {
    throw new OptionError('hashedFeatures: without standard features, give your own');
  }
  return { config, set };
}

/** Words, shapes, character n-grams and neighbours, for any language, with no vocabulary to build. */
export function hashedFeatures(options: HashedFeaturesOptions = {}): Encoder<unknown, Features> {
  const { config, set } = featureSet(options);
  const own = set.features;
  return {
    name: 'hashed-features',
    config: { ...config, features: own && 'custom' },
    reads: 'text',
    fit: (documents) => ({ state: own && makeProbes(own, documents) }),
    create({ backend, parameter, scoreWidth, state }) {
      const probed = own && Array.isArray(state);
      if (probed) checkProbes(own, state);
      const width = scoreWidth ?? config.width;
      const tagAxes = scoreWidth === undefined ? [] : [1];
      const table = parameter('table', [config.buckets, width], { learningRate: 0.02, tagAxes });
      return {
        width,
        scored: scoreWidth !== undefined,
        // Earlier releases probed with training texts, which must not be saved again.
        renewedState: probed ? makeProbes(own, state) : undefined,
        prepare: (documents) => documents.map((document) => hashFeatures(document, set)),
        forward({ prepared, lengths, training, random }) {
          const rate = training ? config.dropout : 0;
          const texts = rate > 0 ? prepared.map((text) => dropFeatures(text, rate, random)) : prepared;
          const tokens = lengths.reduce((a, b) => a + b, 0);
          const data = new Float32Array(tokens * width);
          sumRows(table, texts, 1 / (1 - rate), data);
          return backend.input({ data, shape: [tokens, width] }, (gradient) =>
            spreadGradient(table, texts, 1 / (1 - rate), gradient, config.minGradient),
          );
        },
      };
    },
  };
}
