// The fast detector's network: a word with its neighbours, then with a summary of its sentence. This is its path for
// prediction. training/compact-step.ts is the same network on the engine's ops, and a test holds the two equal.
import { LayerMemory } from '../../kernels/layers.js';
import type { Floats } from '../../kernels/scores.js';
import { padded } from '../../kernels/wasm.js';
import { endsSentence, MAX_PASSAGE } from '../reading/passages.js';
import { FLAGS, type Word } from '../reading/word.js';
import type { Logits } from './outputs.js';

/** Words seen on each side. */
export const REACH = 2;
/** Rows of the table that spells out unknown words. */
export const NGRAM_ROWS = 8192;

export interface Sizes {
  /** Of a word's vector. */
  width: number;
  /** Units of the first layer and the second, and outputs of a word. */
  local: number;
  top: number;
  outputs: number;
  /** A passage is read in stretches, each alone. One ends with the sentence that takes it to this many words. */
  stretch: number;
  /** Whether a summary also has the mean word vector and the length. Those let more text dilute a verdict. */
  averaged?: boolean;
}

/** Matrices are [outputs, inputs]. A summary is the highest of each local unit. */
export const shapesOf = ({ width, local, top, outputs, averaged }: Sizes) => ({
  flags: [FLAGS, width],
  local: [local, (2 * REACH + 1) * width],
  localBias: [local],
  top: [top, local],
  summary: [top, local + (averaged ? width + 1 : 0)],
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
  layers: Record<keyof ReturnType<typeof shapesOf>, Floats>;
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

export const lengthFeature = (words: number): number => Math.log(words / 20) / 2;

/** The lengths of the stretches of a passage that are read each alone. */
export function stretchesOf(words: readonly Pick<Word, 'key' | 'flags'>[], least: number): number[] {
  const lengths: number[] = [];
  for (let end = 1, start = 0; end <= words.length; end++) {
    if (end < words.length && !(end - start >= least && endsSentence(words[end - 1]) && !endsSentence(words[end])))
      continue;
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
  const weights = Object.values(layers).map(({ shape: [outputs, inputs = 1] }) => 2 * padded(outputs) * inputs);
  const space = new LayerMemory(
    [...rooms, ...weights, units, width, topStep].reduce((sum, size) => sum + size + 32, 0),
  );
  const { memory } = space;
  const [words, locals, tops, outputs, summary, stretchBias] = [...rooms, units + width + 1, topStep].map((size) =>
    space.reserve(size),
  );
  const [local, top, bySummary, output] = [layers.local, layers.top, layers.summary, layers.output].map((matrix) =>
    space.layer(matrix),
  );
  const [localBias, topBias, outputBias] = [layers.localBias, layers.topBias, layers.outputBias].map(({ data }) =>
    space.reserve(data),
  );
  const flags = flagSums(layers.flags);

  const average = (count: number): void => {
    const mean = summary + units;
    memory.fill(0, mean, mean + width);
    for (let at = 0; at < count * width; at++)
      memory[mean + (at % width)] += memory[words + REACH * width + at] / count;
    memory[mean + width] = lengthFeature(count);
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
      const rows = ngramRows(key);
      for (let i = 0; i < width; i++) {
        let sum = 0;
        for (let k = 0; k < rows.length; k++) sum += ngrams[rows[k] * width + i] / rows.length;
        memory[at++] = step * sum + flags[flagged + i];
      }
    }
    memory.fill(0, words + (REACH + count) * width, words + (2 * REACH + count) * width);
    local(locals, words, width, localBias, count, 0);
    space.highest(summary, locals, localStep, count, units);
    if (sizes.averaged) average(count);
    bySummary(stretchBias, summary, 0, topBias, 1, -Infinity);
    top(tops + first * topStep, locals, localStep, stretchBias, count, 0);
  };

  return (passages) =>
    passages.map((passage) => {
      let first = 0;
      for (const count of stretchesOf(passage, sizes.stretch)) {
        readStretch(passage, first, count);
        first += count;
      }
      output(outputs, tops, topStep, outputBias, passage.length, -Infinity);
      return { values: memory.slice(outputs, outputs + passage.length * outputStep), step: outputStep };
    });
}
