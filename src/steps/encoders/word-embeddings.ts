// A vector for each word of a vocabulary, learned or read from a file.
import * as v from 'valibot';
import { type Backend, compute, type Floats, supplies } from '../../backends/backend.js';
import { OptionError } from '../../common/errors.js';
import { count, parseOptions, size } from '../../common/schema.js';
import { normal } from '../init.js';
import type { Encoder, Fitted, TokenizedText } from '../types.js';
import { countPieces, frequent, numberPieces } from './vocabulary.js';
import { readWordVectors } from './word-vectors.js';

/** The options of `wordEmbeddings`. */
export interface WordEmbeddingsOptions {
  /**
   * A fastText `.vec`, word2vec or GloVe text file, gzipped or not. It is read once: the model keeps what it needs.
   * Reading it takes a back end from `loadBackend`.
   */
  vectors?: string;
  /** 100 by default, or the file's. */
  width?: number;
  /** By default, true with `vectors` and false without. */
  frozen?: boolean;
  /** True by default. If false, a word that is unknown as written is still tried in lowercase. */
  lowercase?: boolean;
  /** A training word gets a learned vector if it occurs this often; 2 by default. */
  minCount?: number;
  /** The most frequent words to keep, besides every training word in `vectors`; 100,000 by default. */
  maxWords?: number;
  /** Scales the file's vectors to length 1. False by default. */
  normalize?: boolean;
}

const schema = v.strictObject({
  vectors: v.optional(v.string()),
  width: v.optional(size),
  frozen: v.optional(v.boolean()),
  lowercase: v.optional(v.boolean(), true),
  minCount: v.optional(size, 2),
  maxWords: v.optional(count, 100_000),
  normalize: v.optional(v.boolean(), false),
});

type State = { width: number };

const WORDS_FILE = 'words.json';

/** A step for `embed`, on any back end. Unknown words share one vector. Training updates only the rows it used. */
export function wordEmbeddings(options: WordEmbeddingsOptions = {}): Encoder<State, number[]> {
  const parsed = parseOptions('wordEmbeddings', schema, options);
  const config = { ...parsed, frozen: parsed.frozen ?? parsed.vectors !== undefined };
  const { vectors: path, frozen, lowercase, minCount, maxWords, normalize } = config;
  if (normalize && path === undefined) throw new OptionError('wordEmbeddings: normalize applies only to vectors');
  const fold = (word: string): string => (lowercase ? word.toLowerCase() : word);

  async function fit(documents: readonly TokenizedText[], { files }: Backend): Promise<Fitted<State>> {
    const counts = countPieces(documents, (word) => [fold(word)]);
    const common = frequent(counts, minCount).slice(0, maxWords);
    if (path === undefined) return fitted(common, config.width ?? 100);
    if (!files) throw new OptionError(`wordEmbeddings: reading ${path} needs a back end from loadBackend`);

    const keep = new Set([...counts.keys()].flatMap((word) => [word, word.toLowerCase()]));
    const read = await readWordVectors(files.lines(path), { source: path, maxWords, keep, lowercase, normalize });
    const [, width] = read.vectors.shape;
    if ((config.width ?? width) !== width) {
      throw new OptionError(`wordEmbeddings: width is ${config.width}, but the vectors in ${path} have ${width}`);
    }
    // Common words that the file lacks start where the unknown word does, at zero.
    const known = new Set(read.words);
    const added = frozen ? [] : common.filter((word) => !known.has(word) && !known.has(word.toLowerCase()));
    const words = [...read.words, ...added];
    const table: Floats = { data: new Float32Array((words.length + 1) * width), shape: [words.length + 1, width] };
    table.data.set(read.vectors.data, width);
    return { ...fitted(words, width), weights: new Map([['embeddings', table]]) };
  }

  return {
    name: 'word-embeddings',
    config,
    reads: 'text',
    fit,
    create({ backend, parameter, files, state: { width } }) {
      const words: string[] = JSON.parse(new TextDecoder().decode(files[WORDS_FILE]));
      const ids = numberPieces(words);
      const init = normal(1 / Math.sqrt(width));
      const table = parameter('embeddings', [words.length + 1, width], { init, trainable: !frozen });
      const idOf = (word: string): number => ids.get(fold(word)) ?? ids.get(word.toLowerCase()) ?? 0;
      return {
        width,
        prepare: (documents) => documents.map(({ tokens }) => tokens.map((token) => idOf(token.text))),
        forward: ({ prepared }) =>
          supplies(backend, 'ops')
            ? compute(backend, [], (tape) => table.rows(tape, prepared.flat()))
            : table.rows(backend, prepared.flat()),
      };
    },
  };
}

function fitted(words: string[], width: number): Fitted<State> {
  return { state: { width }, files: { [WORDS_FILE]: new TextEncoder().encode(JSON.stringify(words)) } };
}
