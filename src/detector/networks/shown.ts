// A passage as a network of the pipeline is given it: the words that the reader found, spelt out again.
import type { Token } from '../../spans/types.js';
import type { Dictionary } from '../reading/dictionary.js';
import { SKIPPED } from '../reading/markup.js';
import { endsClause, endsSentence } from '../reading/passages.js';
import { CAPITAL, UNSPACED, type Word } from '../reading/word.js';

/** Its offsets are those in the text that is shown. */
export type ShownWord = Token & Pick<Word, 'key' | 'id' | 'flags'>;

/** A longer spelling is no word, and would cost a subword model a piece for every few letters. */
const LONGEST = 60;
const RUNS_ON = new RegExp(`^[${UNSPACED}ー，。！？、]`, 'u');

function spell(dictionary: Dictionary, { key, spelling, id, flags }: Word, opens: boolean): string {
  const own = spelling.replace(/(\D)\1{2,}/gu, '$1$1');
  if (key === SKIPPED || !own || own.length > LONGEST) return '_';
  if (!dictionary.isRude(id)) return own;
  // A guess comes with its own spelling, so that the network can doubt it.
  if (spelling !== dictionary.words[id] && !spelling.includes(' ')) return `${dictionary.words[id]} ${own}`;
  // The network is shown no letter case, but a capital is what makes some rude words names.
  return flags & CAPITAL && !opens ? `${spelling} ^` : spelling;
}

/** Spaces are set in one way, so that no writer's or source's habit changes a score. */
function runsOn(before: Word, word: Word): boolean {
  if (endsClause(word) || (word.key > '~' && RUNS_ON.test(before.key) && RUNS_ON.test(word.key))) return true;
  return before.end === word.start && (/^['’-]$/.test(before.key) || /^['’-]$/.test(word.key));
}

export function showWords(dictionary: Dictionary, words: readonly Word[]): { text: string; tokens: ShownWord[] } {
  let shown = '';
  const tokens = words.map((word, i) => {
    if (i > 0 && !runsOn(words[i - 1], word)) shown += ' ';
    const text = spell(dictionary, word, i === 0 || endsSentence(words[i - 1]));
    shown += text;
    return {
      text,
      start: shown.length - text.length,
      end: shown.length,
      key: word.key,
      id: word.id,
      flags: word.flags,
    };
  });
  return { text: shown, tokens };
}
