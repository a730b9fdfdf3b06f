// Finds a list's words and phrases among tokens. Saved models depend on how both are cut and folded.
import type { Token } from '../../spans/types.js';

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const PIECE = new RegExp(String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}\p{M}])+|\S`, 'gu');

/** Cut finer than a tokenizer cuts, so that `St. Louis` is found as two tokens or as three. */
const piecesOf = (text: string): string[] => text.normalize().toLowerCase().match(PIECE) ?? [];

/** Returns a function that gives each token `B`, `I` or `O`, by the longest entries from left to right. */
export function gazetteer(entries: readonly string[]): (tokens: readonly Token[]) => string[] {
  // Each start of an entry, and whether it is a whole one.
  const starts = new Map<string, boolean>();
  for (const entry of entries) {
    let key = '';
    for (const piece of piecesOf(entry)) {
      key += ` ${piece}`;
      if (!starts.has(key)) starts.set(key, false);
    }
    if (key) starts.set(key, true);
  }
  return (tokens) => {
    const words = tokens.map(({ text }) => ` ${piecesOf(text).join(' ')}`);
    const marks = words.map(() => 'O');
    for (let first = 0; first < words.length; first++) {
      let last = -1;
      for (let at = first, key = words[at]; starts.has(key) && at < words.length; key += words[++at]) {
        if (starts.get(key)) last = at;
      }
      if (last < 0) continue;
      marks.fill('I', first + 1, last + 1)[first] = 'B';
      first = last;
    }
    return marks;
  };
}
