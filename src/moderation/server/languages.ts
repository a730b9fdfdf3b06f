// Which of a request's languages a detector has, and what to call the language of a comment.
import { franc } from 'franc-min';
import { analyze } from '../../detector/embedded.js';
import type { Analysis } from '../../detector/show.js';
import type { Range } from '../../spans/types.js';

const letters = (text: string, ranges: readonly Range[]): number =>
  ranges.reduce((sum, { start, end }) => sum + text.slice(start, end).replace(/\P{L}/gu, '').length, 0);

function isMostlyForeign(text: string, { unscored, words }: Analysis): boolean {
  const foreign = unscored.filter(({ reason }) => reason === 'language');
  return foreign.length > 0 && 2 * letters(text, foreign) > letters(text, words);
}

/** Most of its letters are in a language that the detector lacks. A flag is worth more than a refusal. */
export const isForeign = (text: string, analysis: Analysis): boolean =>
  !analysis.flagged && isMostlyForeign(text, analysis);

/** The ISO 639-1 code of a tag such as `pt-BR`, `zh_Hans` or `eng`. */
export function baseLanguage(tag: string): string {
  const [first] = tag.split(/[-_]/);
  return /^[a-z]{2,3}$/i.test(first) ? new Intl.Locale(first).language : tag;
}

/** The codes of ISO 639-3 that the guesser has for the shipped detectors' other languages. */
const GUESSED = 'arb cmn deu fra hin ita kor nld pol por rus spa tur'.split(' ');

/**
 * Only a name for the reply: no score depends on it. A comment is English unless the fast detector finds it foreign,
 * since a guesser of many languages takes short English for any of them.
 */
export function languageOf(text: string, markup: 'html' | undefined, known: readonly string[]): string {
  if (known.length === 1 || !isMostlyForeign(text, analyze(text, { markup }))) return known[0];
  const only = GUESSED.filter((code) => known.includes(baseLanguage(code)));
  const guess = franc(text, { only, minLength: 1 });
  return guess === 'und' ? guess : baseLanguage(guess);
}
