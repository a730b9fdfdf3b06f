// Cuts a text's words into the passages that are scored each alone.
import { PUNCTUATION, type Word, type WordSink } from './word.js';

/** A passage ends with the sentence that takes it past the first length, or else at the second. */
const LONG = 60;
export const MAX_PASSAGE = 120;
/** Where a sentence must be cut, each side is scored with this many words of the other. */
const CONTEXT = 8;

const BREAK = String.raw`(?:\r\n|\r(?!\n)|[\n\v\f\x85\u2028])`;
/** White space with a line break in it. With two, it ends a paragraph. */
const LINE_BREAKS = new RegExp(String.raw`${BREAK}((?:[ \t]{0,999}${BREAK}){1,999})?`, 'g');
const PARAGRAPH_END = new RegExp(String.raw`${BREAK}[ \t]{0,999}${BREAK}|\u2029`, 'g');

/** Its own words are those from `from` up to `to`. The others are context, and belong to its neighbours. */
export interface Passage<W extends Word = Word> {
  words: W[];
  from: number;
  to: number;
}

export const endsSentence = ({ key, flags }: Pick<Word, 'key' | 'flags'>): boolean =>
  (flags & PUNCTUATION) > 0 && '.!?。！？।؟'.includes(key);

export const endsClause = (word: Word): boolean =>
  endsSentence(word) || ((word.flags & PUNCTUATION) > 0 && ',;:…–—，、；：،؛'.includes(word.key));

/** The text with spaces in the place of each single line break. `replace` would hold every match at once. */
export function unwrap(text: string): string {
  if (!/[\n-\r\x85\u2028]/.test(text)) return text;
  let [done, from] = ['', 0];
  for (const { 0: breaks, 1: more, index } of text.matchAll(LINE_BREAKS)) {
    if (more) continue;
    done += text.slice(from, index) + ' '.repeat(breaks.length);
    from = index + breaks.length;
  }
  return done + text.slice(from);
}

/** Where the paragraph that holds this offset ends. */
export function paragraphEnd(text: string, at: number): number {
  PARAGRAPH_END.lastIndex = at;
  return PARAGRAPH_END.exec(text)?.index ?? text.length;
}

/** Paragraphs, with long ones cut up. A post therefore scores the same alone as inside a long document. */
export function passageCutter(text: string, take: (passage: Passage) => void): WordSink {
  let [limit, from] = [-1, 0];
  let words: Word[] = [];
  const end = (): void => {
    if (words.length > 0) take({ words, from, to: words.length });
    words = [];
    from = 0;
  };
  const push = (word: Word): void => {
    if (word.start > limit) {
      end();
      limit = paragraphEnd(text, word.start);
    }
    if (words.length === MAX_PASSAGE) {
      take({ words, from, to: MAX_PASSAGE - CONTEXT });
      words = words.slice(-2 * CONTEXT);
      from = CONTEXT;
    }
    words.push(word);
    if (words.length >= LONG && endsSentence(word)) end();
  };
  return { push, end };
}
