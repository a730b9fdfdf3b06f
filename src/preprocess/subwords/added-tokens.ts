// Finds the ordinary tokens that were added to a vocabulary, which are matched before a text is split.
import { type Aligned, slice } from './aligned.js';
import type { AddedTokenConfig } from './config.js';

export type Section = Aligned & { token?: AddedTokenConfig };

const WORD = '[\\p{Alpha}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_C}]';

/** Cuts a text into added tokens and what lies between them. The leftmost, then the longest, match wins. */
export function createSectioner(tokens: readonly AddedTokenConfig[]): (text: Aligned) => Section[] {
  const byContent = new Map(tokens.filter(({ content }) => content).map((token) => [token.content, token]));
  if (byContent.size === 0) return (text) => [text];
  const choices = [...byContent.values()]
    .sort((a, b) => b.content.length - a.content.length)
    .map(({ content, single_word }) => {
      const literal = content.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      return single_word ? `(?<!${WORD})${literal}(?!${WORD})` : literal;
    });
  const pattern = new RegExp(choices.join('|'), 'gu');

  return (source) => {
    const sections: Section[] = [];
    const blank = (index: number): boolean => /\p{White_Space}/u.test(source.text.charAt(index));
    let done = 0;
    for (const { 0: match, index } of source.text.matchAll(pattern)) {
      if (index < done) continue;
      const token = byContent.get(match);
      let [from, to] = [index, index + match.length];
      while (token?.lstrip && from > done && blank(from - 1)) from--;
      while (token?.rstrip && blank(to)) to++;
      sections.push(slice(source, done, from), { ...slice(source, from, to), token });
      done = to;
    }
    return [...sections, slice(source, done, source.text.length)];
  };
}
