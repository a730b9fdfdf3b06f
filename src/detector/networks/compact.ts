// The fast detector's network: a word with its neighbours, then with the phrases around it. This is its path for
// prediction. training/compact-step.ts is the same network on the engine's ops, and a test holds the two equal.
import { LayerMemory } from '../../kernels/layers.js';
import type { Floats } from '../../kernels/scores.js';
import { padded } from '../../kernels/wasm.js';
import { endsSentence, MAX_PASSAGE } from '../reading/passages.js';
import { FLAGS, type Word } from '../reading/word.js';
import type { Logits } from './outputs.js';

/** Words seen on each side. */
export const REACH = 2;
/** The places, counted from a word, whose first layer its second layer reads too. No word further off has a say. */
export const CONTEXT = [-6, -3, 3];
/** Rows of the table that spells out unknown words. */
export const NGRAM_ROWS = 8192;
const OTHER_SCRIPT = /^(?!\p{sc=Latin})\p{L}/u;

export interface Sizes {
  /** Of a word's vector. */
  width: number;
  /** Units of the first layer and the second, and outputs of a word. */
  local: number;
  top: number;
  outputs: number;
  /**
   * The units of the first layer that are read at each place of `CONTEXT`. It divides `local`. Formats 1 and 2 have
   * none, and read a summary of the whole passage: each unit's highest value, the mean word vector and the length.
   */
  context?: number;
}

/** Matrices are [outputs, inputs]. */
export const shapesOf = ({ width, local, top, outputs, context }: Sizes): Record<string, number[]> => ({
  flags: [FLAGS, width],
  local: [local, (2 * REACH + 1) * width],
  localBias: [local],
  top: [top, local],
  ...(context ? { context: [CONTEXT.length * top, context] } : { summary: [top, local + width + 1] }),
  topBias: [top],
  output: [outputs, top],
  outputBias: [outputs],
});

export interface CompactWeights {
  sizes: Sizes;
  /** A row for each of the dictionary's first words, and `NGRAM_ROWS` rows, in multiples of `step`. */
  vectors: Int8Array;
  ngrams: Int8Array;
  step: number;
  layers: Record<string, Floats>;
}

/**
 * The rows of a spelling's 3- and 4-grams, its ends included. Those cannot tell another script from a foreign word in
 * Latin letters, beside which a rude English word may be harmless. So such a word has the first row as often again.
 */
export function ngramRows(key: string, { context }: Sizes): number[] {
  const marked = `<${key}>`;
  const rows: number[] = [];
  for (let start = 0; start + 3 <= marked.length; start++) {
    let hash = 0x811c9dc5;
    for (let at = start; at < Math.min(start + 4, marked.length); at++) {
      hash = Math.imul(hash ^ marked.charCodeAt(at), 0x01000193);
      if (at >= start + 2) rows.push(((hash ^ (hash >>> 15)) >>> 0) % NGRAM_ROWS);
    }
  }
  return context && OTHER_SCRIPT.test(key) ? rows.concat(rows.map(() => 0)) : rows;
}

export const lengthFeature = (words: number): number => Math.log(words / 20) / 2;

/** The lengths of the stretches of a passage that are read each alone. With a context, those are its sentences. */
export function stretchesOf(words: readonly Pick<Word, 'key' | 'flags'>[], { context }: Sizes): number[] {
  const lengths: number[] = [];
  for (let end = 1, start = 0; end <= words.length; end++) {
    if (end < words.length && !(context && endsSentence(words[end - 1]) && !endsSentence(words[end]))) continue;
    lengths.push(end - start);
    start = end;
  }
  return lengths;
}

/** The sum of the flags' vectors, for each set of flags. */
function flagSums({ data, shape: [, width] }: Floats): Float32Array {
  return new Float32Array(width << FLAGS).map((_, at) => {
    let sum = 0;
    for (let flag = 0; flag < FLAGS; flag++)
      if ((Math.floor(at / width) >> flag) & 1) sum += data[flag * width + (at % width)];
    return sum;
  });
}

export function compactNetwork({
  sizes,
  vectors,
  ngrams,
  step,
  layers,
}: CompactWeights): (passages: readonly (readonly Word[])[]) => Logits[] {
  const { width, local: units } = sizes;
  const core = vectors.length / width;
  const [localStep, topStep, outputStep] = [units, sizes.top, sizes.outputs].map(padded);
  const rooms = [width, localStep, topStep, outputStep].map((size) => (MAX_PASSAGE + 2 * REACH) * size);
  const weights = Object.values(layers).map(({ shape: [outputs, inputs = 1] }) => 2 * (outputs + 48) * inputs);
  const space = new LayerMemory(
    [...rooms, ...weights, units, width, topStep].reduce((sum, size) => sum + size + 32, 0),
  );
  const { memory } = space;
  const [words, locals, tops, outputs, summary, stretchBias] = [...rooms, units + width + 1, topStep].map((size) =>
    space.reserve(size),
  );
  const [local, top, output] = [layers.local, layers.top, layers.output].map((matrix) => space.layer(matrix));
  const bySummary = layers.summary && space.layer(layers.summary);
  const byPlace = (layers.context ? CONTEXT : []).map((_, place) => {
    const shape = [sizes.top, layers.context.shape[1]];
    const size = shape[0] * shape[1];
    return space.layer({ data: layers.context.data.subarray(place * size, (place + 1) * size), shape });
  });
  const [localBias, topBias, outputBias] = [layers.localBias, layers.topBias, layers.outputBias].map(({ data }) =>
    space.reserve(data),
  );
  const flags = flagSums(layers.flags);

  const summarize = (count: number): void => {
    space.highest(summary, locals, localStep, count, units);
    const mean = summary + units;
    memory.fill(0, mean, mean + width);
    for (let at = 0; at < count * width; at++)
      memory[mean + (at % width)] += memory[words + REACH * width + at] / count;
    memory[mean + width] = lengthFeature(count);
    space.repeat(stretchBias, topBias, 1, topStep);
    bySummary(stretchBias, summary, 0, 1, -Infinity);
  };

  /** Writes the top layer of these words, as its rows from `first` on. */
  const readStretch = (passage: readonly Word[], first: number, count: number): void => {
    for (let word = first, at = words + REACH * width; word < first + count; word++) {
      const { id, key } = passage[word];
      const flagged = passage[word].flags * width;
      if (id >= 0 && id < core) {
        for (let i = 0, from = id * width; i < width; i++) memory[at++] = step * vectors[from + i] + flags[flagged + i];
        continue;
      }
      const rows = ngramRows(key, sizes);
      for (let i = 0; i < width; i++) {
        let sum = 0;
        for (let k = 0; k < rows.length; k++) sum += ngrams[rows[k] * width + i] / rows.length;
        memory[at++] = step * sum + flags[flagged + i];
      }
    }
    memory.fill(0, words + (REACH + count) * width, words + (2 * REACH + count) * width);
    space.repeat(locals, localBias, count, localStep);
    local(locals, words, width, count, 0);
    if (layers.summary) summarize(count);
    const out = tops + first * topStep;
    space.repeat(out, layers.summary ? stretchBias : topBias, count, topStep);
    for (let place = 0; place < byPlace.length; place++) {
      const away = CONTEXT[place];
      const from = Math.max(0, -away);
      const rows = count - Math.abs(away);
      if (rows > 0)
        byPlace[place](out + from * topStep, locals + (from + away) * localStep, localStep, rows, -Infinity);
    }
    top(out, locals, localStep, count, 0);
  };

  return (passages) =>
    passages.map((passage) => {
      let first = 0;
      for (const count of stretchesOf(passage, sizes)) {
        readStretch(passage, first, count);
        first += count;
      }
      space.repeat(outputs, outputBias, passage.length, outputStep);
      output(outputs, tops, topStep, passage.length, -Infinity);
      return { values: memory.slice(outputs, outputs + passage.length * outputStep), step: outputStep };
    });
}
