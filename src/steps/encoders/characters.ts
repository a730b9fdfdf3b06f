// Word vectors from spelling: the character BiLSTM and the character CNN.

import * as v from 'valibot';
import { compute } from '../../backends/backend.js';
import { concat, gather, linear } from '../../backends/ops.js';
import type { Node, Tape } from '../../backends/tape.js';
import { parseOptions, size } from '../../common/schema.js';
import type { Declare } from '../block.js';
import { normal, uniform } from '../init.js';
import type { Encoder, TokenizedText } from '../types.js';
import { checkSteps, lstmPair, mostSteps } from './bilstm.js';
import { convolveAndPool } from './convolution.js';
import { countPieces, distinct, frequent, numberPieces } from './vocabulary.js';

/** The options of `charLstm`. */
export interface CharLstmOptions {
  /** Units in each direction; 25 by default. */
  hidden?: number;
  /** Of a character's embedding; 25 by default. */
  width?: number;
}

/** The options of `charCnn`. */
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
  spell(tape: Tape, words: number[][]): Node;
  /** Throws if the words, which may repeat, are too many for one batch. */
  check?(words: string[]): void;
}

type CharacterStep<Value> = Encoder<{ characters: string[] }, string[], Value>;

/** A step for `embed`: the last states of a BiLSTM over each word's characters, 2 x `hidden` values. */
export function charLstm<Value = unknown>(options: CharLstmOptions & AlphabetOptions = {}): CharacterStep<Value> {
  const config = parseOptions('charLstm', v.strictObject({ ...charLstmEntries, minCount }), options);
  return characterStep('char-lstm', config, lstmSpeller);
}

/** A step for `embed`: convolutions over each word's characters, with ReLU and a maximum over the word. */
export function charCnn<Value = unknown>(options: CharCnnOptions & AlphabetOptions = {}): CharacterStep<Value> {
  const config = parseOptions('charCnn', v.strictObject({ ...charCnnEntries, minCount }), options);
  return characterStep('char-cnn', config, cnnSpeller);
}

const wordsOf = ({ tokens }: TokenizedText): string[] => tokens.map(({ text }) => text);

function characterStep<Value, Config extends { minCount: number }>(
  name: string,
  config: Config,
  createSpeller: (declare: Declare, characters: number, config: Config) => Speller,
): CharacterStep<Value> {
  return {
    name,
    config,
    requires: 'ops',
    reads: 'text',
    fit(documents) {
      const counts = countPieces(documents, (word) => word);
      return { state: { characters: frequent(counts, config.minCount) } };
    },
    create({ backend, parameter, state }) {
      const ids = numberPieces(state.characters);
      const { width, spell, check } = createSpeller(parameter, ids.size + 1, config);
      const toIds = (word: string): number[] => Array.from(word || ' ', (character) => ids.get(character) ?? 0);
      return {
        width,
        check: check && ((documents) => check(documents.flatMap(wordsOf))),
        prepare: (documents) => documents.map(wordsOf),
        forward({ prepared }) {
          const { values, places } = distinct(prepared.flat());
          return compute(backend, [], (tape) => gather(spell(tape, values.map(toIds)), places));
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
  const table = declare('embeddings', [characters, width], { init: normal(1) });
  const pair = lstmPair(declare, '', width, hidden);
  return {
    width: 2 * hidden,
    check(words) {
      if (words.reduce((sum, word) => sum + (word.length || 1), 0) <= mostSteps(hidden)) return;
      checkSteps(
        [...new Set(words)].reduce((sum, word) => sum + ([...word].length || 1), 0),
        hidden,
      );
    },
    spell(tape, words) {
      const lengths = words.map((word) => word.length);
      const [forward, backward] = pair(table.rows(tape, words.flat()), lengths);
      let end = 0;
      const lasts = lengths.map((length) => {
        end += length;
        return end - 1;
      });
      const firsts = lasts.map((last, word) => last + 1 - lengths[word]);
      return concat([gather(forward, lasts), gather(backward, firsts)]);
    },
  };
}

export function cnnSpeller(
  declare: Declare,
  characters: number,
  { width, filters, windows }: Required<CharCnnOptions>,
): Speller {
  const table = declare('embeddings', [characters, width], { init: normal(1) });
  const convolutions = windows.map((window, index) => ({
    window,
    kernel: declare(`convolution${index}.kernel`, [width, window * filters], {
      init: uniform(1 / Math.sqrt(window * width)),
    }),
    bias: declare(`convolution${index}.bias`, [filters]),
  }));
  return {
    width: windows.length * filters,
    spell(tape, words) {
      const lengths = words.map((word) => word.length);
      // A batch has few distinct characters, so each meets the kernels once and the convolution only adds.
      const { values, places } = distinct(words.flat());
      const embedded = table.rows(tape, values);
      const pooled = convolutions.map(({ window, kernel, bias }) =>
        convolveAndPool(linear(embedded, kernel.on(tape)), bias.on(tape), window, places, lengths),
      );
      return concat(pooled);
    },
  };
}
