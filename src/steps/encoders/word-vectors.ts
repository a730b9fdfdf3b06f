// Reads word vectors in the text formats of fastText, word2vec and GloVe, a line at a time.
import * as v from 'valibot';
import type { Floats } from '../../backends/backend.js';
import { quote, ToxspanError } from '../../common/errors.js';
import { count, parseOptions } from '../../common/schema.js';

/** The options of `readWordVectors`. */
export interface WordVectorOptions {
  /** Names the file in messages. */
  source?: string;
  /** How many words to take from the top of the file, where the frequent ones are; 100,000 by default. */
  maxWords?: number;
  /** Words to take wherever they stand. */
  keep?: ReadonlySet<string>;
  /** Lowercases the file's words; the first of each spelling wins. False by default. */
  lowercase?: boolean;
  /** Scales each vector to length 1. False by default. */
  normalize?: boolean;
}

/** The result of `readWordVectors`. */
export interface WordVectors {
  words: string[];
  /** [words, width] */
  vectors: Floats;
}

const schema = v.strictObject({
  source: v.optional(v.string(), 'word vectors'),
  maxWords: v.optional(count, 100_000),
  keep: v.optional(v.custom<ReadonlySet<string>>((value) => value instanceof Set, 'must be a Set')),
  lowercase: v.optional(v.boolean(), false),
  normalize: v.optional(v.boolean(), false),
});

// Only ASCII blanks separate fields: published files hold words with no-break and ideographic spaces.
const FIELDS = /[^ \t\r]+/g;
const FIRST_FIELD = /[^ \t\r]+/;
const HEADER = /^\s*(\d+)\s+(\d+)\s*$/;

/**
 * Reads lines of a word and its numbers, with or without a first line that counts the words and the numbers.
 * Memory grows with the words taken, not with the file. Lines that are passed over are not checked.
 */
export async function readWordVectors(
  lines: AsyncIterable<string> | Iterable<string>,
  options: WordVectorOptions = {},
): Promise<WordVectors> {
  const { source, maxWords, keep, lowercase, normalize } = parseOptions('readWordVectors', schema, options);
  if (typeof lines === 'string') throw new ToxspanError("readWordVectors: pass the file's lines, not a path or a text");
  if (!(Symbol.iterator in Object(lines) || Symbol.asyncIterator in Object(lines))) {
    throw new ToxspanError(`readWordVectors: the lines must be iterable, but are ${quote(lines)}`);
  }
  const fold = (word: string): string => (lowercase ? word.toLowerCase() : word);
  const rows = new Map<string, Float32Array>();
  let width = 0;
  let promised: number | undefined;
  let found = 0;
  let lineNumber = 0;
  for await (const text of lines) {
    const place = `${source}, line ${++lineNumber}`;
    if (typeof text !== 'string') throw new ToxspanError(`${place}: expected a string, but found ${quote(text)}`);
    const line = lineNumber === 1 ? text.replace(/^\uFEFF/, '') : text;
    const first = FIRST_FIELD.exec(line)?.[0];
    if (first === undefined) continue;
    if (width === 0) {
      const header = HEADER.exec(line);
      width = header ? Number(header[2]) : (line.match(FIELDS) as string[]).length - 1;
      if (width === 0) {
        throw new ToxspanError(
          `${place}: expected a word and its numbers with spaces between, but found ${quote(line)}`,
        );
      }
      promised = header ? Number(header[1]) : undefined;
      if (header) continue;
    }
    found++;
    const wanted = rows.size < maxWords || keep?.has(fold(first));
    if (!wanted && found > 1) continue;
    const { word, vector } = parseLine(line, width, place);
    // A copy, since a slice of the line would keep the file's whole chunk in memory.
    const key = fold([...word].join(''));
    if (wanted && !rows.has(key)) rows.set(key, normalize ? unitLength(vector) : vector);
  }
  if (found === 0) throw new ToxspanError(`${source}: expected lines of a word and its numbers, but found none`);
  if (promised !== undefined && promised !== found) {
    throw new ToxspanError(
      `${source}: the first line promises ${promised} words, but ${found} follow. ` +
        'Fetch the file again or, if it was cut on purpose, remove that line',
    );
  }
  const data = new Float32Array(rows.size * width);
  [...rows.values()].forEach((vector, row) => {
    data.set(vector, row * width);
  });
  return { words: [...rows.keys()], vectors: { data, shape: [rows.size, width] } };
}

function parseLine(line: string, width: number, place: string): { word: string; vector: Float32Array } {
  const fields = line.match(FIELDS) as string[];
  const wordEnd = fields.length - width;
  // Some GloVe words hold spaces, such as ". . .". A number there is one value too many.
  if (wordEnd < 1 || (wordEnd > 1 && Number.isFinite(Number(fields[wordEnd - 1])))) {
    throw new ToxspanError(
      `${place}: expected a word and ${width} numbers with spaces between, but found ${fields.length} fields: ${quote(line)}`,
    );
  }
  const vector = new Float32Array(width);
  for (let i = 0; i < width; i++) {
    vector[i] = Number(fields[wordEnd + i]);
    if (!Number.isFinite(vector[i])) {
      throw new ToxspanError(
        `${place}: expected a number, but found ${quote(fields[wordEnd + i])}. Only text vectors are read (.vec, .txt)`,
      );
    }
  }
  return { word: fields.slice(0, wordEnd).join(' '), vector };
}

function unitLength(vector: Float32Array): Float32Array {
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}
