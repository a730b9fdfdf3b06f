// Reads the words inside links and mentions, so that abuse cannot be dressed as one.
import type { Range } from '../../spans/types.js';
import { paragraphEnd } from './passages.js';
import type { Reader } from './reader.js';
import type { Word, WordSink } from './word.js';

const PART = /[\p{L}\p{M}\p{N}]{1,999}/gu;
const PREFIX = /^(?:(?:\w+:\/\/)?(?:www\.)?|\/?[ru]\/)/i;
const HANDLE = /^(?:@|\/?[ru]\/)/;

/**
 * A stage that puts each link's or mention's words in its place. A link's words are taken as they are spelt, and its
 * codes are left out, since any long string holds some rude letters. These stay whole: the handles that open a paragraph,
 * which name whom it answers; what a list has; and the `unseen` ones, which are where a page's links lead.
 */
export function addressOpener(reader: Reader, text: string, unseen: readonly Range[], next: WordSink): WordSink {
  const closed = new Set(unseen.map(({ start }) => start));
  let limit = -1;
  let opening = false;

  const wordsOf = (link: string, start: number): Word[] => {
    const from = (HANDLE.exec(link) ?? (PREFIX.exec(link) as RegExpExecArray))[0].length;
    return [...link.slice(from).matchAll(PART)].flatMap(({ 0: part, index }) => {
      const at = start + from + index;
      if (!HANDLE.test(link)) return /\d/.test(part) ? [] : reader.literally(part, at);
      return reader.read(part).map((word) => ({ ...word, start: at + word.start, end: at + word.end }));
    });
  };

  return {
    push(word) {
      const { start, skipped, listed } = word;
      const first = start > limit;
      if (first) limit = paragraphEnd(text, start);
      // After the first handle, an everyday word with a sign before it is more likely the start of the sentence.
      opening =
        skipped?.reason === 'mention' &&
        (first || (opening && reader.dictionary.id(text.slice(start + 1, word.end).toLowerCase()) < 0));
      const link = opening || listed !== undefined || closed.has(start) ? undefined : skipped?.link;
      const words = link && wordsOf(link, start);
      if (!words || words.length === 0) return next.push(word);
      for (const each of words) next.push({ ...each, within: skipped });
    },
    end: () => next.end(),
  };
}
