// Packs lessons into the examples that the word head learns from. Each lesson's labels stay on its own words, so a
// network learns that the text beside some abuse changes nothing.
import { type Random, shuffle } from '../../kernels/random.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import { LEARNED } from '../attributes.js';
import { FIRST_ATTRIBUTE, MARK, MARK_IN_TOXIC_POST, OUTPUTS } from '../networks/outputs.js';
import { showWords } from '../networks/shown.js';
import type { Peak, WordTargets } from '../networks/word-head.js';
import type { Dictionary } from '../reading/dictionary.js';
import { isScored } from '../reading/word.js';
import { isToxic } from './corpus/types.js';
import type { Lesson, TargetWord } from './lessons.js';

/** What each target counts for: a text's toxicity, its other attributes, and then a word's. */
const WEIGHT = {
  toxicity: 2,
  attribute: 1,
  marked: 0.4,
  unmarked: 0.1,
  inToxicPost: 0.8,
  has: 0.3,
  lacks: 0.1,
  taught: 0.2,
};
/** A teacher's part in a target that people, or the dictionary, gave too. */
const TEACHER = 0.5;
/** SemEval's F1 counts each post once, so a post with more marked words than this must not outweigh the others. */
const FEW_MARKS = 3;
/** The chances that a pack has more than one lesson, two and three; its most words; and how often it mixes languages. */
const PACK = { larger: [0.6, 0.35, 0.15], words: 100, mixed: 0.1 };

const NOTHING_MARKED: WordTargets = {
  chances: OUTPUTS.map(() => 0),
  weights: OUTPUTS.map((_, i) => (i === MARK ? WEIGHT.unmarked : 0)),
};

function wordTargets(lesson: Lesson): (WordTargets | undefined)[] {
  const { words, targets, toxicPost, language } = lesson;
  const toxic = isToxic(lesson);
  const discount = toxicPost ? Math.min(1, FEW_MARKS / words.filter(({ target }) => target >= 0.5).length) : 1;
  return words.map(({ target, attributes, taught }) => {
    if (!taught && !attributes && !toxicPost && target === 0) return targets === 'none' ? undefined : NOTHING_MARKED;
    const [chances, weights] = [OUTPUTS.map(() => 0), OUTPUTS.map(() => 0)];
    const teach = (output: number, chance: number, weight: number): void => {
      chances[output] = chance;
      weights[output] = weight;
    };
    const sure = targets === 'marked' || target > 0;
    if (targets !== 'none') teach(MARK, target, discount * (sure ? WEIGHT.marked : WEIGHT.unmarked));
    // Only English has posts that were picked for being toxic. Other marks stand in for them elsewhere.
    if (toxicPost) teach(MARK_IN_TOXIC_POST, target, discount * WEIGHT.inToxicPost);
    else if (language && toxic && targets === 'marked') teach(MARK_IN_TOXIC_POST, target, WEIGHT.unmarked);
    for (const [i, name] of LEARNED.entries()) {
      const chance = attributes?.[name];
      if (chance !== undefined) teach(FIRST_ATTRIBUTE + i, chance, chance > 0 ? WEIGHT.has : WEIGHT.lacks);
    }
    for (let output = 0; taught && output < OUTPUTS.length; output++) {
      if (output === MARK_IN_TOXIC_POST && !toxic) continue;
      const own = weights[output] > 0 ? chances[output] : taught[output];
      teach(output, (1 - TEACHER) * own + TEACHER * taught[output], Math.max(weights[output], WEIGHT.taught));
    }
    return { chances, weights };
  });
}

function peaksOf({ words, attributes, language, targets }: Lesson, start: number, end: number): Peak[] {
  const taughtWords = words.filter((word): word is Required<TargetWord> => word.taught !== undefined && isScored(word));
  const peaks = LEARNED.flatMap((label, i): Peak | [] => {
    const said =
      taughtWords.length > 0 ? Math.max(...taughtWords.map(({ taught }) => taught[FIRST_ATTRIBUTE + i])) : undefined;
    const own = attributes[label] ?? said;
    if (own === undefined) return [];
    return {
      start,
      end,
      label,
      score: own + TEACHER * ((said ?? own) - own),
      weight: i === 0 ? WEIGHT.toxicity : WEIGHT.attribute,
    };
  });
  // A mark flags a text, so a harmless text has none. Where no lexicon can find a toxic text's words, some word has one.
  const { toxicity } = attributes;
  if (toxicity === undefined || (isToxic({ attributes }) && !(language && targets === 'none'))) return peaks;
  return [...peaks, { start, end, label: 'mark', score: 0.6 * toxicity, weight: toxicity < 0.5 ? 0.7 : 0.3 }];
}

export function exampleOf(dictionary: Dictionary, pack: readonly Lesson[]): TrainingExample {
  const { text, tokens } = showWords(
    dictionary,
    pack.flatMap(({ words }) => words),
  );
  const targets = pack.flatMap(wordTargets);
  let next = 0;
  const spans = pack.flatMap((lesson) => {
    const { start } = tokens[next];
    next += lesson.words.length;
    return peaksOf(lesson, start, tokens[next - 1].end);
  });
  return { text, tokens: tokens.map((token, i) => Object.assign(token, { targets: targets[i] })), spans };
}

/** One to four lessons a pack, mostly of one language. */
export function packed(lessons: readonly Lesson[], random: Random): Lesson[][] {
  const open = new Map<string, { pack: Lesson[]; size: number; words: number }>();
  const packs: Lesson[][] = [];
  const drawSize = (): number => {
    const draw = random();
    return 1 + PACK.larger.filter((chance) => draw < chance).length;
  };
  for (const lesson of shuffle([...lessons], random)) {
    const group = random() < PACK.mixed ? 'mixed' : (lesson.language ?? 'en');
    let last = open.get(group);
    if (!last || last.pack.length === last.size || last.words + lesson.words.length > PACK.words) {
      last = { pack: [], size: drawSize(), words: 0 };
      open.set(group, last);
      packs.push(last.pack);
    }
    last.pack.push(lesson);
    last.words += lesson.words.length;
  }
  return packs;
}
