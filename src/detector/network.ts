// The detector's network: a word with its neighbours, then with a summary of its passage. See docs/model-card.md.
import { FLAGS } from './word.js';

export const LABELS = ['insult', 'profanity', 'threat', 'identity attack', 'other'] as const;

/** The width of a word's vector. */
export const WIDTH = 12;
/** Words seen on each side. */
export const REACH = 2;
export const WINDOW = (2 * REACH + 1) * WIDTH;
export const LOCAL = 24;
/** A passage's summary: the highest of each local unit, the mean word vector, and the length. */
export const SUMMARY = LOCAL + WIDTH + 1;
export const TOP = 16;
/** A word's outputs are the logit in any text, that in a post known to be toxic, and then the labels'. */
export const ANY_TEXT = 0;
export const TOXIC_POST = 1;
export const FIRST_LABEL = 2;
/** One is spare, as units come in fours. */
export const OUTPUTS = 8;

/** Rows of the table that spells out unknown words. */
export const NGRAM_ROWS = 8192;

/** Matrices are [outputs, inputs], with outputs a multiple of 4. */
export const SHAPES = {
  flags: [FLAGS, WIDTH],
  local: [LOCAL, WINDOW],
  localBias: [LOCAL],
  top: [TOP, LOCAL],
  summary: [TOP, SUMMARY],
  topBias: [TOP],
  output: [OUTPUTS, TOP],
  outputBias: [OUTPUTS],
};

export type Layers = Record<keyof typeof SHAPES, Float32Array>;

/** Each value of one passage, a row a word. `vectors` has `REACH` rows of zeros at both ends. */
export class Activations {
  readonly vectors: Float32Array;
  readonly local: Float32Array;
  readonly summary = new Float32Array(SUMMARY);
  readonly topBias = new Float32Array(TOP);
  readonly top: Float32Array;
  readonly outputs: Float32Array;

  constructor(words: number) {
    this.vectors = new Float32Array((words + 2 * REACH) * WIDTH);
    this.local = new Float32Array(words * LOCAL);
    this.top = new Float32Array(words * TOP);
    this.outputs = new Float32Array(words * OUTPUTS);
  }
}

/** The rows of a spelling's 3- and 4-grams, its ends included. */
export function ngramRows(key: string): number[] {
  const marked = `<${key}>`;
  const rows: number[] = [];
  for (let start = 0; start + 3 <= marked.length; start++) {
    let hash = 0x811c9dc5;
    for (let at = start; at < Math.min(start + 4, marked.length); at++) {
      hash = Math.imul(hash ^ marked.charCodeAt(at), 0x01000193);
      if (at >= start + 2) rows.push(((hash ^ (hash >>> 15)) >>> 0) % NGRAM_ROWS);
    }
  }
  return rows;
}

export function addFlags({ flags: table }: Layers, flags: number, vectors: Float32Array, at: number): void {
  for (let flag = 0; flags >> flag > 0; flag++) {
    if ((flags >> flag) & 1) for (let i = 0; i < WIDTH; i++) vectors[at + i] += table[flag * WIDTH + i];
  }
}

/** y[to…] = max(floor, matrix × x[from…] + bias). Four outputs at a time, so that each input is read once for them. */
export function dense(
  matrix: Float32Array,
  bias: Float32Array,
  x: Float32Array,
  from: number,
  y: Float32Array,
  to: number,
  floor: number,
): void {
  const inputs = (matrix.length / bias.length) | 0;
  for (let unit = 0; unit < bias.length; unit += 4) {
    let a = bias[unit];
    let b = bias[unit + 1];
    let c = bias[unit + 2];
    let d = bias[unit + 3];
    for (let i = 0, at = unit * inputs; i < inputs; i++, at++) {
      const value = x[from + i];
      a += matrix[at] * value;
      b += matrix[at + inputs] * value;
      c += matrix[at + 2 * inputs] * value;
      d += matrix[at + 3 * inputs] * value;
    }
    y[to + unit] = Math.max(a, floor);
    y[to + unit + 1] = Math.max(b, floor);
    y[to + unit + 2] = Math.max(c, floor);
    y[to + unit + 3] = Math.max(d, floor);
  }
}

/** Fills in `summary` and `topBias` from `vectors` and `local`. */
export function summarize(layers: Layers, { vectors, local, summary, topBias }: Activations, words: number): void {
  for (let i = 0; i < LOCAL; i++) {
    let most = 0;
    for (let at = i; at < words * LOCAL; at += LOCAL) if (local[at] > most) most = local[at];
    summary[i] = most;
  }
  for (let i = 0; i < WIDTH; i++) {
    let sum = 0;
    for (let word = REACH; word < words + REACH; word++) sum += vectors[word * WIDTH + i];
    summary[LOCAL + i] = sum / words;
  }
  summary[SUMMARY - 1] = Math.log(words / 20) / 2;
  dense(layers.summary, layers.topBias, summary, 0, topBias, 0, -Infinity);
}

/** Fills in all else from `vectors`. Prediction gets the same from local-layer.ts and top-layer.ts, with less work. */
export function forward(layers: Layers, values: Activations, words: number): void {
  const { vectors, local, topBias, top, outputs } = values;
  for (let word = 0; word < words; word++)
    dense(layers.local, layers.localBias, vectors, word * WIDTH, local, word * LOCAL, 0);
  summarize(layers, values, words);
  for (let word = 0; word < words; word++) {
    dense(layers.top, topBias, local, word * LOCAL, top, word * TOP, 0);
    dense(layers.output, layers.outputBias, top, word * TOP, outputs, word * OUTPUTS, -Infinity);
  }
}
