// The third step: from words' scores, the caller's lists and the policy to spans and a verdict. It needs no network.
import { markByThreshold } from '../decoding/mark.js';
import { logistic } from '../kernels/logistic.js';
import { byPosition, firstIndex } from '../spans/algebra.js';
import type { Range } from '../spans/types.js';
import { type Attribute, attributeOf, LEARNED, type ToxicLabel, toAttributes } from './attributes.js';
import type { Calibration } from './model.js';
import type { DetectOptions } from './options.js';
import type { Word } from './reading/word.js';
import { labelsOf } from './rules/labels.js';
import { placeFlags } from './rules/places.js';
import { countedToxicity, flagsOf, keepsLabel, letsPass, type Policy, type TextScores } from './rules/policy.js';
import { type Reason, toReasons } from './rules/reasons.js';
import { type ScoredWord, type ToxicSpan, thresholdFor, toSpans } from './rules/spans.js';
import { type Unscored, UnscoredRanges } from './rules/unscored.js';
import type { ScoredPassage } from './score.js';

/** Its offsets index the text that was read. */
export interface Verdict {
  /** There is one whenever the text is flagged. */
  spans: ToxicSpan[];
  reasons: Reason[];
  attributes: Record<Attribute, number>;
  /** The score that a word had to reach, and that the likeliest one had to. */
  threshold: number;
  gate: number;
  words: ScoredWord[];
  unscored: Unscored[];
}

/** What is wanted beyond spans and attributes. Both cost time and memory. */
export interface Detail {
  /** Whether `words` holds every word, and not only those that may be marked. */
  allWords?: boolean;
  /** Says which of a passage's words are in a language that the detector lacks. Without it, `unscored` is empty. */
  foreign?: (words: Word[]) => boolean[];
}

/** A word that may be marked, with every kind of abuse that it is, the worst first. */
interface Candidate extends ScoredWord {
  labels: readonly ToxicLabel[];
}

/** A blocked word that the network scores below this is labelled `other`. */
const LABELLED = 0.1;

function candidateOf(passage: ScoredPassage, word: number, policy: Policy): Candidate {
  const { start, end, listed, label: given } = passage.words[word];
  const own = passage.mark(word);
  const chances = passage.chances(word);
  const labels = given ? [given] : listed !== undefined && own < LABELLED ? (['other'] as const) : labelsOf(chances);
  const blocked = listed === 1 && !(given && letsPass(policy, given));
  return { start, end, score: listed ?? own, label: labels[0], labels, blocked };
}

/** O(words). Beside what it returns, it holds one passage, and the one with the highest toxicity. */
export function decide(
  text: string,
  passages: Iterable<ScoredPassage>,
  calibration: Calibration,
  { threshold: given, assumeToxic, policy = {} }: DetectOptions,
  { allWords, foreign }: Detail = {},
): Verdict {
  const mode = assumeToxic ? calibration.toxicPost : calibration.anyText;
  const levels = calibration.attributes.map(({ flagFrom }) => flagFrom);
  const gate = given ?? mode.gate;
  // No word whose log odds are below this can be marked, whatever the rest of the text holds.
  const least = Math.log(Math.max(Number.MIN_VALUE, given ?? mode.threshold * gate));

  const words: Candidate[] = [];
  const flagged: (Range & { places: ScoredWord[] })[] = [];
  const unscored = new UnscoredRanges();
  const whole: TextScores = { learned: LEARNED.map(() => 0), counted: 0 };
  let worst: ScoredPassage | undefined;
  let top = -Infinity;
  for (const passage of passages) {
    const { from, to } = passage;
    const unread = foreign?.(passage.words);
    for (let word = from; word < to; word++) {
      const odds = passage.markOdds(word);
      if (odds > top) top = odds;
      if (allWords || (passage.words[word].listed ?? odds >= least)) words.push(candidateOf(passage, word, policy));
      if (unread) unscored.add(passage.words[word], unread[word]);
    }
    const learned = passage.highest();
    const own = { learned, counted: countedToxicity(learned, policy) };
    const flags = flagsOf(policy, own, levels);
    if (flags.length > 0) {
      const places = placeFlags(passage, flags, policy);
      flagged.push({ start: passage.words[from].start, end: passage.words[to - 1].end, places });
    }
    if (own.learned[0] > whole.learned[0]) worst = passage;
    whole.learned = whole.learned.map((chance, i) => Math.max(chance, own.learned[i]));
    whole.counted = Math.max(whole.counted, own.counted);
  }

  const threshold = given ?? thresholdFor(mode, logistic(top));
  const reached = markByThreshold(words, threshold, gate);
  const marked: ScoredWord[] = [];
  words.forEach(({ start, end, score, labels, blocked }, i) => {
    if (!reached[i] || score === 0) return;
    const label = blocked ? labels[0] : labels.find((each) => keepsLabel(policy, each, whole));
    if (label) marked.push({ start, end, score, label, blocked });
  });
  const isMarked = ({ start, end }: Range): boolean =>
    marked[firstIndex(marked.length, (i) => marked[i].end > start)]?.start < end;
  const chosen = marked.concat(flagged.flatMap((passage) => (isMarked(passage) ? [] : passage.places)));
  const flags = flagsOf(policy, whole, levels);
  // Severity joins attributes that may come from several passages.
  const severe = chosen.length === 0 && flags.length > 0 && worst && placeFlags(worst, ['severeToxicity'], policy);
  const spans = toSpans(text, severe || chosen.sort(byPosition));

  const attributes = toAttributes(whole.learned);
  const causes = [...flags, ...marked.map(({ blocked, label }) => (blocked ? 'block' : attributeOf(label)))];
  const reasons = spans.length > 0 ? toReasons(causes, attributes) : [];
  return { spans, reasons, attributes, threshold, gate, words, unscored: unscored.beside(spans) };
}
