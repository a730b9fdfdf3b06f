// The compact network as a step of a pipeline, on the engine's ops. While it trains, a word's vector is its own row,
// plus a projection of what is known of it beforehand, or else its spelling's rows. Saving adds those up.
import { compute } from '../../backends/backend.js';
import { activate, add, concat, gather, linear, mean, reshape } from '../../backends/ops.js';
import type { Node, Tape } from '../../backends/tape.js';
import { mapValues } from '../../common/records.js';
import type { Floats } from '../../kernels/scores.js';
import { normal } from '../../steps/init.js';
import type { Parameter } from '../../steps/parameter.js';
import type { Encoder } from '../../steps/types.js';
import {
  CONTEXT,
  lengthFeature,
  NGRAM_ROWS,
  ngramRows,
  REACH,
  type Sizes,
  shapesOf,
  stretchesOf,
} from '../networks/compact.js';
import type { ShownWord } from '../networks/shown.js';
import { FLAGS, PUNCTUATION } from '../reading/word.js';

/** How often a word is read by its spelling alone, and how often without its own row. */
const DROPOUT = { unknown: 0.04, own: 0.2 };

/** What is known beforehand of each word that has a vector. */
export interface Priors {
  /** [words, any width] */
  features: Floats;
  /** The spelling of each word that needs help from it, for want of other knowledge. */
  spellings: (string | undefined)[];
  /** Frequent words always keep their own row. */
  frequent(id: number): boolean;
}

/** How one word's vector is made. An index of -1 leaves that part out. */
interface Recipe {
  own: number;
  features: number;
  spelling: string | undefined;
}

/** The highest of each column within each run of rows. */
function highest(x: Node, lengths: readonly number[]): Node {
  const { data, width } = x;
  const picks = new Int32Array(lengths.length * width);
  for (let run = 0, first = 0; run < lengths.length; first += lengths[run++]) {
    for (let unit = 0; unit < width; unit++) {
      let best = first * width + unit;
      for (let at = best; at < (first + lengths[run]) * width; at += width) if (data[at] > data[best]) best = at;
      picks[run * width + unit] = best;
    }
  }
  return reshape(gather(reshape(x, 1), picks), width);
}

const WINDOW = Array.from({ length: 2 * REACH + 1 }, (_, i) => i - REACH);

/** For each word, the words at these places from it, or -1 past its stretch's ends. */
function wordsAt(places: readonly number[], lengths: readonly number[]): number[] {
  const words: number[] = [];
  let first = 0;
  for (const length of lengths) {
    for (let word = 0; word < length; word++)
      for (const away of places) words.push(word + away >= 0 && word + away < length ? first + word + away : -1);
    first += length;
  }
  return words;
}

/** `allVectors` gives the vector of every word that has one, as the weights of the latest model now stand. */
export function compactStep(
  sizes: Sizes,
  { features, spellings, frequent }: Priors,
): Encoder<undefined, ShownWord[]> & { allVectors(): Float32Array } {
  const { width } = sizes;
  const [core, known] = features.shape;
  const plain = (id: number): Recipe => ({ own: id, features: id, spelling: spellings[id] });
  let allVectors = (): Float32Array => new Float32Array();
  return {
    name: 'compact',
    requires: 'ops',
    reads: 'text',
    allVectors: () => allVectors(),
    fit: () => ({ weights: new Map([['features', features]]) }),
    create({ backend, parameter }) {
      const own = parameter('own', [core, width], { group: 'own' });
      const ngrams = parameter('ngrams', [NGRAM_ROWS, width], { group: 'ngrams', init: normal(0.01) });
      const priors = parameter('features', features.shape, { trainable: false });
      const projection = parameter('projection', [known, width], { group: 'own', init: normal(0.3) });
      const layers = mapValues(shapesOf(sizes), (shape, name) =>
        name.startsWith('output')
          ? undefined
          : parameter(name, shape, {
              init: shape.length > 1 && name !== 'flags' ? normal(shape[1] ** -0.5) : undefined,
            }),
      ) as Record<string, Parameter>;

      const embed = (tape: Tape, recipes: Recipe[]): Node => {
        /** `make` is given the items that are there, and the others get zeros. */
        const some = <T>(items: (T | undefined)[], make: (present: T[]) => Node): Node[] => {
          const present: T[] = [];
          const places = items.map((item) => (item === undefined ? -1 : present.push(item) - 1));
          return present.length > 0 ? [gather(make(present), places)] : [];
        };
        const rowsOf = (spelling?: string): number[] | undefined => (spelling ? ngramRows(spelling, sizes) : undefined);
        const index = (id: number): number | undefined => (id < 0 ? undefined : id);
        return [
          ...some(
            recipes.map((recipe) => index(recipe.own)),
            (ids) => own.rows(tape, ids),
          ),
          ...some(
            recipes.map((recipe) => index(recipe.features)),
            (ids) => linear(priors.rows(tape, ids), projection.on(tape)),
          ),
          ...some(
            recipes.map(({ spelling }) => rowsOf(spelling)),
            (all) =>
              mean(
                ngrams.rows(tape, all.flat()),
                all.map(({ length }) => length),
              ),
          ),
        ].reduce(add, tape.input({ data: new Float32Array(recipes.length * width), shape: [recipes.length, width] }));
      };
      allVectors = () =>
        backend.run(() =>
          compute(backend, [], (tape) =>
            embed(
              tape,
              spellings.map((_, id) => plain(id)),
            ),
          ),
        ).data;

      return {
        width: sizes.top,
        prepare: (documents) => documents.map(({ tokens }) => tokens as ShownWord[]),
        forward: ({ prepared, training, random }) =>
          compute(backend, [], (tape) => {
            const words = prepared.flat();
            const recipes = words.map(({ id, key, flags }): Recipe => {
              const draw = training && !(flags & PUNCTUATION) ? random() : 1;
              if (id < 0 || id >= core || draw < DROPOUT.unknown) return { own: -1, features: -1, spelling: key };
              return draw > DROPOUT.own || frequent(id) ? plain(id) : { ...plain(id), own: -1 };
            });
            const bits = new Float32Array(words.length * FLAGS).map(
              (_, at) => (words[Math.floor(at / FLAGS)].flags >> (at % FLAGS)) & 1,
            );
            const flags = linear(tape.input({ data: bits, shape: [words.length, FLAGS] }), layers.flags.on(tape));
            const vectors = add(embed(tape, recipes), flags);
            const dense = (x: Node, name: string, bias?: string): Node =>
              linear(x, layers[name].on(tape), bias ? layers[bias].on(tape) : undefined, true);
            const stretches = prepared.flatMap((passage) => stretchesOf(passage, sizes));
            const windows = reshape(gather(vectors, wordsAt(WINDOW, stretches)), WINDOW.length * width);
            const local = activate(dense(windows, 'local', 'localBias'), 'relu');
            const context = (units: number): Node[] => {
              const firstUnits = words.map((_, word) => (word * sizes.local) / units);
              const all = reshape(dense(gather(reshape(local, units), firstUnits), 'context'), sizes.top);
              return CONTEXT.map((away, place) =>
                gather(
                  all,
                  wordsAt([away], stretches).map((word) => (word < 0 ? -1 : word * CONTEXT.length + place)),
                ),
              );
            };
            const summary = (): Node => {
              const length = { data: Float32Array.from(stretches, lengthFeature), shape: [stretches.length, 1] };
              const parts = [highest(local, stretches), mean(vectors, stretches), tape.input(length)];
              const owners = stretches.flatMap((count, stretch) => Array<number>(count).fill(stretch));
              return gather(dense(concat(parts), 'summary'), owners);
            };
            const around = sizes.context ? context(sizes.context) : [summary()];
            return activate(around.reduce(add, dense(local, 'top', 'topBias')), 'relu');
          }),
      };
    },
  };
}
