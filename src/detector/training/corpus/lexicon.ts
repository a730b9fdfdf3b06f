// Surge AI's list of rude words and slurs, and whether a text holds one.
import { join } from 'node:path';
import { readRecords } from './records.js';

export interface LexiconEntry {
  /** In lower case. Some are several words, and some have harmless senses too. */
  word: string;
  /** The usual spellings of the rude words in it. */
  canonical: string[];
  /** The main one first, such as "racial / ethnic slurs". */
  categories: string[];
  /** The raters' mean, from 1 (mild) to 3 (severe). */
  severity: number;
}

export interface Lexicon {
  entries: LexiconEntry[];
  hasSlur(text: string): boolean;
  hasListed(text: string): boolean;
  /** A listed word, or a plain insult. */
  isRude(text: string): boolean;
}

const SLUR_CATEGORIES = [
  'racial / ethnic slurs',
  'sexual orientation / gender',
  'mental disability',
  'physical disability',
];

/** Insults that are not profane, and so are not in the list. */
const PLAIN_INSULTS =
  /\b(?:idiot\w*|stupid\w*|moron\w*|dumb\w*|imbecile?s?|fools?|losers?|pathetic|scum\w*|ugly|ignorant|jerks?|clowns?|hypocrites?|liars?|cowards?|disgusting|crap\w*|damn\w*|sucks|stfu|wtf|kys|shut up)\b/i;

export const isSlur = ({ categories }: LexiconEntry): boolean => SLUR_CATEGORIES.includes(categories[0]);

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}@$]+/gu) ?? [];

function finder(entries: readonly LexiconEntry[]): (text: string) => boolean {
  const listed = new Set(entries.map(({ word }) => wordsOf(word).join(' ')));
  return (text) => wordsOf(text).some((word, i, words) => listed.has(word) || listed.has(`${word} ${words[i + 1]}`));
}

export function lexiconOf(entries: LexiconEntry[]): Lexicon {
  const hasListed = finder(entries);
  const isRude = (text: string): boolean => PLAIN_INSULTS.test(text) || hasListed(text);
  return { entries, hasSlur: finder(entries.filter(isSlur)), hasListed, isRude };
}

export async function readLexicon(folder: string): Promise<Lexicon> {
  const rows = await readRecords(join(folder, 'profanity-lexicon', 'profanity_en.csv'));
  return lexiconOf(
    rows.map((row) => {
      const three = (name: string): string[] => [1, 2, 3].map((n) => row[`${name}_${n}`]).filter(Boolean);
      const severity = Number(row.severity_rating);
      return {
        word: row.text.toLowerCase(),
        canonical: three('canonical_form'),
        categories: three('category'),
        severity,
      };
    }),
  );
}
