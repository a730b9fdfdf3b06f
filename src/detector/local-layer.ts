// The network's first layer at prediction. It is linear in each word of a window, so what a word adds at each place is
// worked out once and kept, and a unit then costs five additions in place of sixty products.
import type { DetectorModel } from './format.js';
import { addFlags, dense, LOCAL, ngramRows, REACH, WIDTH, WINDOW } from './network.js';
import { MAX_PASSAGE } from './passages.js';
import { FLAGS, type Word } from './word.js';

/** A row holds what a word adds to the units at each place of a window, and then its vector. */
const EFFECTS = (2 * REACH + 1) * LOCAL;
const ROW = EFFECTS + WIDTH;
/** Row 0 is the padding's, and stays zero. Next come rows for a passage's unknown words, and then those that are kept. */
const FIRST_KEPT = 1 + MAX_PASSAGE;
/** 17 MB when all are taken, and then all are forgotten. */
const ROWS = 2 ** 15;
const NO_BIAS = new Float32Array(EFFECTS);

export class LocalLayer {
  /** The layer's matrix as [place, unit, WIDTH], which takes a vector to its effects. */
  readonly #byPlace = new Float32Array(EFFECTS * WIDTH);
  readonly #table = new Float32Array(ROWS * ROW);
  /** The row of each dictionary word under each set of flags, or 0. */
  readonly #rows: Uint16Array;
  #used = FIRST_KEPT;
  /** Where each word's row starts, with padding at both ends. */
  readonly #starts = new Int32Array(MAX_PASSAGE + 2 * REACH);

  constructor(readonly model: DetectorModel) {
    this.#rows = new Uint16Array(model.dictionary.words.length << FLAGS);
    for (let effect = 0; effect < EFFECTS; effect++) {
      const from = (effect % LOCAL) * WINDOW + Math.floor(effect / LOCAL) * WIDTH;
      this.#byPlace.set(model.layers.local.subarray(from, from + WIDTH), effect * WIDTH);
    }
  }

  #fill(row: number, { id, key, flags }: Word): number {
    const { vectors, ngrams, step, layers } = this.model;
    const table = this.#table;
    const start = row * ROW;
    const vector = start + EFFECTS;
    const [source, rows] = id >= 0 ? [vectors, [id]] : [ngrams, ngramRows(key)];
    for (let i = 0; i < WIDTH; i++) {
      let sum = 0;
      for (let k = 0; k < rows.length; k++) sum += source[rows[k] * WIDTH + i];
      table[vector + i] = (step * sum) / Math.max(1, rows.length);
    }
    addFlags(layers, flags, table, vector);
    dense(this.#byPlace, NO_BIAS, table, vector, table, start, -Infinity);
    return row;
  }

  #rowOf(word: Word, position: number): number {
    if (word.id < 0) return this.#fill(1 + position, word);
    const index = word.flags * this.model.dictionary.words.length + word.id;
    this.#rows[index] ||= this.#fill(this.#used++, word);
    return this.#rows[index];
  }

  /** Fills in the words' `vectors` and `local` units, as training's `forward` has them. */
  run(passage: readonly Word[], vectors: Float32Array, local: Float32Array): void {
    if (this.#used + passage.length > ROWS) {
      this.#rows.fill(0);
      this.#used = FIRST_KEPT;
    }
    const table = this.#table;
    const bias = this.model.layers.localBias;
    const starts = this.#starts.fill(0, REACH + passage.length, 2 * REACH + passage.length);
    for (let word = 0; word < passage.length; word++) starts[word + REACH] = this.#rowOf(passage[word], word) * ROW;
    for (let word = 0, to = 0; word < passage.length; word++) {
      const a = starts[word];
      const b = starts[word + 1] + LOCAL;
      const c = starts[word + 2] + 2 * LOCAL;
      const d = starts[word + 3] + 3 * LOCAL;
      const e = starts[word + 4] + 4 * LOCAL;
      for (let i = 0; i < bias.length; i++) {
        const sum = bias[i] + table[a + i] + table[b + i] + table[c + i] + table[d + i] + table[e + i];
        // The same as max(sum, 0), without a branch to guess.
        local[to++] = (sum + Math.abs(sum)) / 2;
      }
      const own = starts[word + REACH] + EFFECTS;
      for (let i = 0; i < WIDTH; i++) vectors[(word + REACH) * WIDTH + i] = table[own + i];
    }
  }
}
