// Cuts a text's words into the passages that are scored each alone.
import { PUNCTUATION, type Word, type WordSink } from './word.js';

/** A passage ends with the sentence that takes it past the first length, or else at the second. */
const LONG = 100;
export const MAX_PASSAGE = 200;

export const endsSentence = ({ key, flags }: Word): boolean => (flags & PUNCTUATION) > 0 && '.!?'.includes(key);

/** Paragraphs, with long ones cut up. A post therefore scores the same alone as inside a long document. */
export function passageCutter(text: string, take: (passage: Word[]) => void): WordSink {
  let lineEnd = -1;
  let passage: Word[] = [];
  const end = (): void => {
    if (passage.length === 0) return;
    take(passage);
    passage = [];
  };
  const push = (word: Word): void => {
    if (word.start > lineEnd) {
      end();
      const next = text.indexOf('\n', word.start);
      lineEnd = next < 0 ? text.length : next;
    }
    passage.push(word);
    if (passage.length >= MAX_PASSAGE || (passage.length >= LONG && endsSentence(word))) end();
  };
  return { push, end };
}

export function toPassages(text: string, words: readonly Word[]): Word[][] {
  const passages: Word[][] = [];
  const cutter = passageCutter(text, (passage) => passages.push(passage));
  for (const word of words) cutter.push(word);
  cutter.end();
  return passages;
}
