// Gives a flag its place, where a level flags a passage in which no word is marked.
import { ATTRIBUTE_OF, type Attribute, attributeOf, type ToxicLabel } from '../attributes.js';
import { endsClause } from '../reading/passages.js';
import { isScored } from '../reading/word.js';
import type { ScoredPassage } from '../score.js';
import { BY_HARM, labelsOf } from './labels.js';
import { countedToxicity, letsPass, type Policy } from './policy.js';
import type { ScoredWord } from './spans.js';

/** From this chance to be marked, the highest word stands out, and is a span without the rest of its clause. */
const STANDS_OUT = 0.3;

/**
 * The words that stand for the passage's flags: for each, its highest word or that word's clause. They get the
 * attribute's score. Severity is placed as toxicity is.
 */
export function placeFlags(passage: ScoredPassage, flags: readonly Attribute[], policy: Policy): ScoredWord[] {
  const { words, from, to } = passage;
  const labels = BY_HARM.filter(
    (label) => flags.includes(attributeOf(label)) || (label === 'other' && flags.includes('severeToxicity')),
  );
  const own: number[] = [];
  for (let word = from; word < to; word++) if (isScored(words[word]) && words[word].listed !== 0) own.push(word);
  const standsOut = (word: number): boolean => passage.mark(word) >= STANDS_OUT;
  const discounted = Object.values(policy).includes(false);
  const placed: ScoredWord[] = [];

  for (const flag of own.length > 0 ? labels : []) {
    const chanceOf = (word: number): number =>
      flag === 'other' && discounted
        ? countedToxicity(passage.chances(word), policy)
        : passage.chance(word, ATTRIBUTE_OF[flag]);
    const chances = own.map(chanceOf);
    const score = Math.max(...chances);
    const highest = own[chances.indexOf(score)];
    let [first, last] = [highest, highest];
    while (!standsOut(highest) && first > from && !endsClause(words[first - 1])) first--;
    while (!standsOut(highest) && last + 1 < to && !endsClause(words[last + 1])) last++;
    // Toxicity has no label of its own. It takes the word's, unless the site has set a rule for that.
    const isFree = (label: ToxicLabel): boolean => policy[attributeOf(label)] === undefined;
    const label = flag === 'other' ? (labelsOf(passage.chances(highest)).find(isFree) ?? flag) : flag;
    const passes = (word: number): boolean =>
      word !== highest && standsOut(word) && labelsOf(passage.chances(word)).every((each) => letsPass(policy, each));
    for (const word of own.filter((each) => each >= first && each <= last && !passes(each)))
      placed[word] ??= { start: words[word].start, end: words[word].end, score, label };
  }
  return placed.filter(Boolean);
}
