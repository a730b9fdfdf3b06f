// Word vectors while a detector trains: a word's own row, plus a projection of its pretrained vector or else its
// spelling's rows. Saving adds them up, so the detector needs one look-up a word, and no pretrained file.
import type { Floats } from '../../backends/backend.js';
import { gaussian, type Random } from '../../kernels/random.js';
import { Parameter } from '../../steps/parameter.js';
import { NGRAM_ROWS, ngramRows, WIDTH } from '../network.js';
import type { Vocabulary } from './vocabulary.js';

/** A word that is more frequent than this needs no help from its spelling. */
const FREQUENT = 30;

export interface Pretrained {
  words: string[];
  vectors: Floats;
}

/** One word's vector in a batch, and the gradient that has come back to it. */
export interface Slot {
  id: number;
  ngrams: number[];
  own: boolean;
  vector: Float32Array;
  slope: Float32Array;
}

export function randomParameter(name: string, shape: number[], deviation: number, random: Random): Parameter {
  const data = new Float32Array(shape.reduce((a, b) => a * b)).map(() => deviation * gaussian(random));
  return new Parameter(name, data, shape, name, true);
}

export class Embedding {
  readonly parameters: Parameter[];
  readonly #own: Parameter;
  readonly #ngrams: Parameter;
  readonly #projection: Parameter;
  readonly #projectionSlope: Float32Array;
  readonly #pretrained: (Float32Array | undefined)[];
  readonly #slots = new Map<number | string, Slot>();

  constructor(
    readonly vocabulary: Vocabulary,
    pretrained: Pretrained | undefined,
    random: Random,
  ) {
    const { words } = vocabulary.dictionary;
    const width = pretrained?.vectors.shape[1] ?? 1;
    const rows = new Map(pretrained?.words.map((word, row) => [word, row * width]));
    this.#pretrained = words.map((word) => {
      const at = rows.get(word);
      return at === undefined ? undefined : pretrained?.vectors.data.subarray(at, at + width);
    });
    this.#own = randomParameter('own', [words.length, WIDTH], 0, random);
    this.#ngrams = randomParameter('ngrams', [NGRAM_ROWS, WIDTH], 0.01, random);
    this.#projection = randomParameter('projection', [width, WIDTH], 0.3, random);
    this.#projectionSlope = new Float32Array(width * WIDTH);
    this.parameters = [this.#own, this.#ngrams, this.#projection];
  }

  #compute(id: number, key: string, own: boolean): Slot {
    const { dictionary, counts } = this.vocabulary;
    const source = this.#pretrained[id];
    // Spelling is the last resort, as "idiom" would take after its neighbour.
    const ngrams = source || counts[id] >= FREQUENT ? [] : ngramRows(dictionary.words[id] ?? key);
    const vector = own && id >= 0 ? this.#own.data.slice(id * WIDTH, (id + 1) * WIDTH) : new Float32Array(WIDTH);
    const [table, projection] = [this.#ngrams.data, this.#projection.data];
    for (const row of ngrams) for (let i = 0; i < WIDTH; i++) vector[i] += table[row * WIDTH + i] / ngrams.length;
    for (let k = 0; source && k < source.length; k++)
      for (let i = 0; i < WIDTH; i++) vector[i] += source[k] * projection[k * WIDTH + i];
    return { id, ngrams, own: own && id >= 0, vector, slope: new Float32Array(WIDTH) };
  }

  /** Without `own`, a word is read as one that training never met. */
  slot(id: number, key: string, own: boolean): Slot {
    const name = id < 0 ? key : own ? id : -1 - id;
    if (!this.#slots.has(name)) this.#slots.set(name, this.#compute(id, key, own));
    return this.#slots.get(name) as Slot;
  }

  /** Hands the slots' gradients to the parameters, and forgets the slots. */
  collect(): void {
    const sums = this.#projectionSlope.fill(0);
    for (const { id, ngrams, own, slope } of this.#slots.values()) {
      if (own) this.#own.addRowGradient(id, slope, 0);
      for (const row of ngrams) this.#ngrams.addRowGradient(row, slope, 0, 1 / ngrams.length);
      const source = this.#pretrained[id];
      for (let k = 0; source && k < source.length; k++)
        for (let i = 0; i < WIDTH; i++) sums[k * WIDTH + i] += source[k] * slope[i];
    }
    this.#projection.addGradient(sums);
    this.#slots.clear();
  }

  /** The tables of the saved detector, a byte a value. */
  quantize(): { vectors: Int8Array; ngrams: Int8Array; step: number } {
    const { words } = this.vocabulary.dictionary;
    const vectors = new Float32Array(words.length * WIDTH);
    for (const [id, word] of words.entries()) vectors.set(this.#compute(id, word, true).vector, id * WIDTH);
    const tables = [vectors, this.#ngrams.data];
    const step = Math.max(...tables.map((table) => table.reduce((most, x) => Math.max(most, Math.abs(x)), 1e-6))) / 127;
    const [known, ngrams] = tables.map((table) => Int8Array.from(table, (value) => Math.round(value / step)));
    return { vectors: known, ngrams, step };
  }
}
