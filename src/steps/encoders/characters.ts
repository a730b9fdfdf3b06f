// Word vectors from spelling: the character BiLSTM and the character CNN.
import * as tf from '@tensorflow/tfjs';
import * as v from 'valibot';
import { gatherRows, hostOp } from '../../backends/tfjs-ops.js';
import { parseOptions, size } from '../../common/schema.js';
import type { Declare } from '../../layers/sequence-layer.js';
import { normal, uniform } from '../init.js';
import type { Encoder } from '../types.js';
import { lstmPair } from './bilstm.js';
import { convolveAndPool } from './convolution.js';
import { countPieces, distinct, frequent, numberPieces } from './vocabulary.js';
import { declareIn } from './weights.js';

export interface CharLstmOptions {
  /** Units in each direction; 25 by default. */
  hidden?: number;
  /** Of a character's embedding; 25 by default. */
  width?: number;
}

export interface CharCnnOptions {
  /** Of a character's embedding; 8 by default. */
  width?: number;
  /** For each window; 50 by default. */
  filters?: number;
  /** Characters that a filter sees at once; 3, 4 and 5 by default. */
  windows?: number[];
}

/** @inline */
interface AlphabetOptions {
  /** Characters rarer than this in training share one embedding with unseen ones; 2 by default. */
  minCount?: number;
}

export const charLstmEntries = { hidden: v.optional(size, 25), width: v.optional(size, 25) };
export const charCnnEntries = {
  width: v.optional(size, 8),
  filters: v.optional(size, 50),
  windows: v.optional(v.pipe(v.array(size), v.nonEmpty('must hold a size')), () => [3, 4, 5]),
};
const minCount = v.optional(size, 2);

/** Reads words, each a list of one or more character ids. Time and memory are linear in the characters. */
export interface Speller {
  width: number;
  /** Returns [words, width]. */
  spell(words: number[][]): tf.Tensor;
}

type CharacterStep = Encoder<{ characters: string[] }, string[], tf.Tensor>;

/** A step for `embed`: the last states of a BiLSTM over each word's characters, 2 x `hidden` values. */
export function charLstm(options: CharLstmOptions & AlphabetOptions = {}): CharacterStep {
  const config = parseOptions('charLstm', v.strictObject({ ...charLstmEntries, minCount }), options);
  return characterStep('char-lstm', config, lstmSpeller);
}

/** A step for `embed`: convolutions over each word's characters, with ReLU and a maximum over the word. */
export function charCnn(options: CharCnnOptions & AlphabetOptions = {}): CharacterStep {
  const config = parseOptions('charCnn', v.strictObject({ ...charCnnEntries, minCount }), options);
  return characterStep('char-cnn', config, cnnSpeller);
}

function characterStep<Config extends { minCount: number }>(
  name: string,
  config: Config,
  createSpeller: (declare: Declare, characters: number, config: Config) => Speller,
): CharacterStep {
  return {
    name,
    config,
    requires: 'tfjs',
    reads: 'text',
    fit(documents) {
      const counts = countPieces(documents, (word) => word);
      return { state: { characters: frequent(counts, config.minCount) } };
    },
    create(context) {
      const ids = numberPieces(context.state.characters);
      const { width, spell } = createSpeller(declareIn(context), ids.size + 1, config);
      const toIds = (word: string): number[] => Array.from(word || ' ', (character) => ids.get(character) ?? 0);
      return {
        width,
        prepare: (documents) => documents.map(({ tokens }) => tokens.map((token) => token.text)),
        forward({ prepared }) {
          const { values, places } = distinct(prepared.flat());
          return gatherRows(spell(values.map(toIds)), places);
        },
      };
    },
  };
}

export function lstmSpeller(
  declare: Declare,
  characters: number,
  { hidden, width }: Required<CharLstmOptions>,
): Speller {
  const table = declare('embeddings', [characters, width], normal(1));
  const pair = lstmPair(declare, '', width, hidden);
  return {
    width: 2 * hidden,
    spell(words) {
      const lengths = words.map((word) => word.length);
      const [forward, backward] = pair(table.rows(words.flat()), lengths);
      let end = 0;
      const lasts = lengths.map((length) => {
        end += length;
        return end - 1;
      });
      const firsts = lasts.map((last, word) => last + 1 - lengths[word]);
      return tf.concat([gatherRows(forward, lasts), gatherRows(backward, firsts)], 1);
    },
  };
}

export function cnnSpeller(
  declare: Declare,
  characters: number,
  { width, filters, windows }: Required<CharCnnOptions>,
): Speller {
  const table = declare('embeddings', [characters, width], normal(1));
  const convolutions = windows.map((window, index) => ({
    window,
    kernel: declare(`convolution${index}.kernel`, [width, window * filters], uniform(1 / Math.sqrt(window * width))),
    bias: declare(`convolution${index}.bias`, [filters]),
  }));
  return {
    width: windows.length * filters,
    spell(words) {
      const lengths = words.map((word) => word.length);
      // A batch has few distinct characters, so each meets the kernels once and the convolution only adds.
      const { values, places } = distinct(words.flat());
      const embedded = table.rows(values);
      const pooled = convolutions.map(({ window, kernel, bias }) =>
        hostOp([tf.matMul(embedded, kernel.read()), bias.read()], ([terms, biases]) =>
          convolveAndPool(terms, biases, window, places, lengths),
        ),
      );
      return tf.concat(pooled, 1);
    },
  };
}
