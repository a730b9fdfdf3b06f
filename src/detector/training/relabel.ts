// Corrects the targets that the sources give, where a network would learn the wrong thing from them.
import { ATTRIBUTE_OF } from '../attributes.js';
import { FIRST_ATTRIBUTE, MARK } from '../networks/outputs.js';
import type { Reader } from '../reading/reader.js';
import { isToxic } from './corpus/types.js';
import type { Lesson, TargetWord } from './lessons.js';
import { MILD_OATHS } from './written/index.js';

/** The share of its mark that an ordinary word of a hateful claim keeps. */
const CLAIM = 0.4;
const [THREAT, HATE, PROFANITY] = (['threat', 'identity attack', 'profanity'] as const).map(
  (label) => FIRST_ATTRIBUTE + ATTRIBUTE_OF[label],
);

/** Teaches that mild oaths are swearing, though the lexicon lacks them. */
export function withOaths(lesson: Lesson): Lesson {
  const { words, attributes, language } = lesson;
  const isOath = ({ key }: TargetWord): boolean => MILD_OATHS.has(key);
  if (language || !words.some(isOath)) return lesson;
  if (!isToxic(lesson)) return { ...lesson, attributes: { ...attributes, profanity: attributes.toxicity ?? 0.5 } };
  const sworn = (word: TargetWord): TargetWord => ({
    ...word,
    taught: word.taught?.with(PROFANITY, 0.9),
    attributes: { ...word.attributes, profanity: 0.9 },
  });
  return {
    ...lesson,
    words: words.map((word) => (isOath(word) ? sworn(word) : word)),
    attributes: { ...attributes, profanity: 0.9 },
  };
}

/**
 * The compact network would mark the ordinary words of hateful claims in kind sentences too. So there it learns the
 * attribute, which has a level of its own, and little of the mark.
 */
export function withoutClaims(lesson: Lesson, { dictionary }: Reader): Lesson {
  const hateful = (lesson.attributes.identityAttack ?? 0) >= 0.5;
  const words = lesson.words.map((word) => {
    const { id, target, taught, attributes } = word;
    const threatens = Math.max(attributes?.threat ?? 0, taught?.[THREAT] ?? 0) >= 0.5;
    if (dictionary.isRude(id) || threatens || !(hateful || (taught?.[HATE] ?? 0) >= 0.2)) return word;
    return {
      ...word,
      target: lesson.toxicPost ? target : CLAIM * target,
      taught: taught?.with(MARK, CLAIM * taught[MARK]),
    };
  });
  return { ...lesson, words };
}

/**
 * Threats are far rarer in real comments than in training, so calibration lowers their scores. A written one is beyond
 * doubt, and is taught so, or even the plainest would end near one half.
 */
export function withSureThreats(lesson: Lesson): Lesson {
  const sure = <T extends Pick<TargetWord, 'attributes'>>(part: T): T =>
    (part.attributes?.threat ?? 0) > 0.5 ? { ...part, attributes: { ...part.attributes, threat: 1 } } : part;
  return lesson.source === 'written' ? { ...sure(lesson), words: lesson.words.map(sure) } : lesson;
}
