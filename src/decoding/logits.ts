// From a token classifier's logits to spans in the original text, for one text or a padded batch.

import * as v from 'valibot';
import { checkList } from '../common/choices.js';
import { quote, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { parseOptions, unchecked } from '../common/schema.js';
import { type FloatArray, readScores, type ScoresInput } from '../kernels/scores.js';
import { POOLINGS, type Pooling } from '../preprocess/subwords/pooling.js';
import { tokenize } from '../preprocess/tokenize.js';
import { solidTokens } from '../spans/align.js';
import type { Range, Span } from '../spans/types.js';
import { type Logits, type TagDecoding, tagDecoder, tagOptions } from './tag-decoder.js';

/** The options of `logitsToSpans`. */
export interface LogitsToSpansOptions<Words = readonly Range[]> extends TagDecoding {
  /** Which of a word's subwords give its logits. Default `first`. */
  pooling?: Pooling;
  /** The units that are tagged, and for a batch a list for each text. Default `tokenize(text)`. */
  words?: Words;
}

/** @inline */
type Subwords = readonly (Range & { special?: boolean })[];

const CALLER = 'logitsToSpans';

const Options = v.strictObject({ ...tagOptions, pooling: v.optional(v.picklist(POOLINGS), 'first'), words: unchecked });

/**
 * What no tokenizer drops. Marks, and the later letters of a Hangul syllable, may fold into the character before, and
 * U+2581 is a space to SentencePiece.
 */
const VISIBLE =
  /(?![\p{Grapheme_Extend}\p{Default_Ignorable_Code_Point}\u1160-\u11ff\u2581\ufffd])[\p{L}\p{N}\p{P}\p{S}]/u;

/** Words before the first subword or after the last were never seen by the model, and would pass as clean. */
function checkCovered(caller: string, text: string, words: readonly Range[], subwords: readonly Range[]): void {
  const [from, to] = [subwords[0]?.start ?? 0, subwords.at(-1)?.end ?? 0];
  for (const { start, end } of words) {
    for (const [first, last] of [
      [start, Math.min(end, from)],
      [Math.max(start, to), end],
    ]) {
      if (first >= last || !VISIBLE.test(text.slice(first, last).normalize('NFKD'))) continue;
      throw new ToxspanError(
        `${caller}: the subwords cover only [${from}, ${to}) of the text, and leave out ${quote(text.slice(first, first < from ? from : undefined))}; ` +
          'if the tokenizer truncated it, split the text or use loadTokenClassifier',
      );
    }
  }
}

/** The text's own subwords, with their rows of `data`. */
function ownRows(
  caller: string,
  { text, subwords, words = tokenize(text) }: { text: string; subwords: Subwords; words?: readonly Range[] },
  data: FloatArray,
  width: number,
  pooling: Pooling,
): Logits {
  const [solid] = [subwords, words].map((ranges) => {
    const indices = solidTokens(caller, ranges);
    const last = ranges[indices.at(-1) ?? -1];
    if (last?.end > text.length) throw new ToxspanError(`${caller}: a token ends outside the text, at ${last.end}`);
    return indices;
  });
  const indices = solid.filter((index) => !subwords[index].special);
  const own = indices.map((index) => subwords[index]);
  checkCovered(caller, text, words, own);
  const rows = new Float32Array(own.length * width);
  for (const [row, index] of indices.entries())
    rows.set(data.subarray(index * width, (index + 1) * width), row * width);
  return [words, own, rows, pooling];
}

function checkEach(name: string, lists: unknown, count: number): void {
  if (Array.isArray(lists) && lists.length === count && lists.every(Array.isArray)) return;
  throw new ToxspanError(`${CALLER}: ${name} must have a list for each of the ${count} texts, but is ${quote(lists)}`);
}

/**
 * Drops special tokens, pools subwords to words, and takes the best tags that the scheme allows. A span's score is
 * the mean probability of its words' tags. Subwords that stop short of the words are refused. O(subwords × labels²).
 *
 * @param subwords what `SubwordTokenizer.encode` gave for the text
 * @param logits [subwords, labels] or [1, subwords, labels]; a tensor of transformers.js or ONNX Runtime will do
 * @example logitsToSpans(text, subwords, logits, { labels: config.id2label })
 */
export function logitsToSpans(
  text: string,
  subwords: Subwords,
  logits: ScoresInput,
  options: LogitsToSpansOptions,
): Span[];
/**
 * The spans of each text of a padded batch.
 *
 * @param logits [texts, subwords, labels]. Those past a text's subwords are padding, and are never read. Where the
 * padding comes first, put an empty range in `subwords` for each padded place.
 */
export function logitsToSpans(
  texts: readonly string[],
  subwords: readonly Subwords[],
  logits: ScoresInput,
  options: LogitsToSpansOptions<readonly (readonly Range[])[]>,
): Span[][];
export function logitsToSpans(
  given: string | readonly string[],
  givenSubwords: Subwords | readonly Subwords[],
  logits: ScoresInput,
  options: LogitsToSpansOptions<unknown>,
): Span[] | Span[][] {
  const batched = Array.isArray(given);
  const perText = <T>(value: unknown): readonly T[] => (batched ? value : [value]) as T[];
  const callerOf = (index: number): string => (batched ? `${CALLER}: text ${index}` : CALLER);
  const texts = perText<string>(given);
  for (const [index, text] of texts.entries()) checkText(callerOf(index), text);
  const { pooling } = parseOptions(CALLER, Options, options);
  const { width, decode } = tagDecoder(CALLER, options);
  if (batched) checkEach('subwords', givenSubwords, texts.length);
  else checkList(`${CALLER}: subwords`, givenSubwords);
  if (batched && options.words !== undefined) checkEach('words', options.words, texts.length);
  const subwords = perText<Subwords>(givenSubwords);
  const words = options.words == null ? [] : perText<readonly Range[]>(options.words);

  const axes = ['subwords', 'labels'];
  const { data, shape } = readScores(
    `${CALLER}: logits`,
    logits,
    ...(batched ? [['texts', ...axes]] : [axes, ['1', ...axes]]),
  );
  const longest = subwords.reduce((most, { length }) => Math.max(most, length), 0);
  const length = batched ? Math.max(longest, shape[1]) : longest;
  const fits = data.length === texts.length * length * width && (data.length === 0 || shape.at(-1) === width);
  if (!fits || (shape.length === 3 && data.length > 0 && shape[0] !== texts.length)) {
    const wanted = batched
      ? `[${texts.length}, ${longest} or more, ${width}], for the texts, the subwords`
      : `[${longest}, ${width}], for the subwords`;
    throw new ToxspanError(
      `${CALLER}: logits must have the shape ${wanted} and the labels, but has [${shape.join(', ')}]`,
    );
  }
  const spans = texts.map((text, i) => {
    const rows = data.subarray(i * length * width);
    return decode(...ownRows(callerOf(i), { text, subwords: subwords[i], words: words[i] }, rows, width, pooling));
  });
  return batched ? spans : spans[0];
}
