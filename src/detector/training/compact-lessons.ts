// What the compact network needs beyond the transformer's lessons. It knows no language beforehand, and cannot follow a
// long sentence.
import { mapValues } from '../../common/records.js';
import type { Random } from '../../kernels/random.js';
import { ATTRIBUTE_OF } from '../attributes.js';
import { FIRST_ATTRIBUTE, MARK } from '../networks/outputs.js';
import { endsClause } from '../reading/passages.js';
import type { Reader } from '../reading/reader.js';
import { isToxic } from './corpus/types.js';
import type { Lesson, TargetWord } from './lessons.js';
import { GROUPS, MILD_OATHS } from './written/index.js';

/** The share of its mark that an ordinary word of a hateful claim keeps. */
const CLAIM = 0.4;
/** How many lessons of each kind are made, for each 1,000 of the corpus. */
const SHARES = { homographs: 40, groups: 100, brief: 30, diluted: 120, joined: 40 };
const [THREAT, HATE, PROFANITY] = (['threat', 'identity attack', 'profanity'] as const).map(
  (label) => FIRST_ATTRIBUTE + ATTRIBUTE_OF[label],
);

/**
 * It would mark the ordinary words of hateful claims in kind sentences too, so there it learns the attribute, which has
 * a level of its own. And it learns that mild oaths are swearing, though the lexicon lacks them.
 */
export function simplified(lesson: Lesson, { dictionary }: Reader): Lesson {
  const { words, attributes } = lesson;
  const isOath = ({ key }: TargetWord): boolean => !lesson.language && MILD_OATHS.has(key);
  const hateful = (attributes.identityAttack ?? 0) >= 0.5;
  const changed = words.map((word) => {
    const taught = word.taught && Array.from(word.taught);
    if (isOath(word) && isToxic(lesson))
      return { ...word, taught: taught?.with(PROFANITY, 0.9), attributes: { ...word.attributes, profanity: 0.9 } };
    const threatens = Math.max(word.attributes?.threat ?? 0, taught?.[THREAT] ?? 0) >= 0.5;
    if (dictionary.isRude(word.id) || threatens || !(hateful || (taught?.[HATE] ?? 0) >= 0.2)) return word;
    return {
      ...word,
      target: lesson.toxicPost ? word.target : CLAIM * word.target,
      taught: taught?.with(MARK, CLAIM * taught[MARK]),
    };
  });
  if (!words.some(isOath)) return { ...lesson, words: changed };
  return {
    ...lesson,
    words: changed,
    attributes: { ...attributes, profanity: isToxic(lesson) ? 0.9 : (attributes.toxicity ?? 0.5) },
  };
}

/** Harmless sentences of other languages, each with a word that is rude only in English, and the word before that. */
function homographs(lessons: readonly Lesson[], { dictionary }: Reader, count: number, pick: Picker): Lesson[] {
  const harmless = lessons.filter(({ language, attributes }) => language && (attributes.toxicity ?? 1) < 0.1);
  const uses = new Map<string, { language?: string; phrase: TargetWord[] }[]>();
  const hosts = new Map<string | undefined, Lesson[]>();
  for (const lesson of harmless) {
    const { language, words, attributes } = lesson;
    if (attributes.toxicity === 0 && words.length < 14) hosts.set(language, [...(hosts.get(language) ?? []), lesson]);
    for (const [at, { id, key }] of words.entries()) {
      if (dictionary.words[id] !== key || !(dictionary.rudeness[id] >= 20)) continue;
      const phrase = words.slice(Math.max(0, at - 1), at + 1);
      uses.set(`${language} ${key}`, [...(uses.get(`${language} ${key}`) ?? []), { language, phrase }]);
    }
  }
  // A word that the language mostly uses for abuse is only quoted in the harmless sentences.
  const abusive = new Map<string, number>();
  for (const { language, words } of lessons.filter((lesson) => lesson.language && isToxic(lesson)))
    for (const { key } of words) abusive.set(`${language} ${key}`, (abusive.get(`${language} ${key}`) ?? 0) + 1);
  const own = [...uses].flatMap(([name, all]) => (all.length > Math.max(1, abusive.get(name) ?? 0) ? [all] : []));
  return Array.from({ length: own.length > 0 ? count : 0 }, () => pick(pick(own))).flatMap(({ language, phrase }) => {
    const host = pick(hosts.get(language) ?? []);
    return host ? { ...host, words: host.words.toSpliced(1 + pick([...host.words.keys()]), 0, ...phrase) } : [];
  });
}

/** The written sentences about a group, kind and hateful, about another group. */
function regrouped(lessons: readonly Lesson[], reader: Reader, count: number, pick: Picker): Lesson[] {
  const groups = GROUPS.map((group) => reader.read(group));
  const placeOf = ({ words }: Lesson): [at: number, length: number] | undefined => {
    for (const group of groups) {
      const at = words.findIndex((_, first) => group.every(({ key }, i) => words[first + i]?.key === key));
      if (at >= 0) return [at, group.length];
    }
    return undefined;
  };
  const about = lessons.filter((lesson) => lesson.source === 'written' && !lesson.language && placeOf(lesson));
  // The public sets have hate enough.
  const pool = [...about, ...about.filter((lesson) => !isToxic(lesson))];
  return Array.from({ length: pool.length > 0 ? count : 0 }, () => {
    const lesson = pick(pool);
    const [at, length] = placeOf(lesson) as [number, number];
    const { target, attributes } = lesson.words[at];
    return {
      ...lesson,
      words: lesson.words.toSpliced(at, length, ...pick(groups).map((word) => ({ ...word, target, attributes }))),
    };
  });
}

/** The lessons as one sentence with no marks, which has the highest of their attributes. */
function runTogether(parts: readonly Lesson[], main: Lesson): Lesson {
  const words = parts.flatMap((part) => part.words.filter((word) => !endsClause(word)));
  const attributes = mapValues(main.attributes as Record<string, number>, (_, name) =>
    Math.max(...parts.map((part) => part.attributes[name as 'threat'] ?? 0)),
  );
  return { ...main, words, attributes };
}

type Picker = <T>(items: readonly T[]) => T;

export function compactLessons(lessons: readonly Lesson[], reader: Reader, random: Random): Lesson[] {
  const pick: Picker = (items) => items[Math.floor(random() * items.length)];
  const countOf = (kind: keyof typeof SHARES): number => (SHARES[kind] * lessons.length) / 1000;
  // Chat has abuse of a word or two that no public set has often.
  const brief = lessons.filter(({ source, language, words }) => source === 'written' && !language && words.length <= 3);
  const short = lessons.filter(({ language, words }) => !language && words.length <= 14);
  const friendly = short.filter(({ source, attributes }) => source === 'goemotions' && attributes.toxicity === 0);
  const abuse = short.filter((lesson) => lesson.source === 'written' && lesson.targets === 'marked' && isToxic(lesson));
  const [threats, insults] = (['threat', 'insult'] as const).map((name) =>
    abuse.filter(({ attributes }) => (attributes[name] ?? 0) > 0.5),
  );
  const amid = (lesson: Lesson): Lesson =>
    runTogether(
      pick([
        [pick(friendly), lesson, pick(friendly)],
        [pick(friendly), lesson],
        [lesson, pick(friendly)],
      ]),
      lesson,
    );
  const afterInsult = (threat: Lesson): Lesson => runTogether([pick(insults), threat], threat);
  const some = (kind: keyof typeof SHARES, needs: readonly unknown[][], make: () => Lesson): Lesson[] =>
    Array.from({ length: needs.every(({ length }) => length > 0) ? countOf(kind) : 0 }, make);
  return [
    ...homographs(lessons, reader, countOf('homographs'), pick),
    ...regrouped(lessons, reader, countOf('groups'), pick),
    ...some('brief', [brief], () => pick(brief)),
    // A word or two is the easiest abuse to hide, and a threat the worst.
    ...some('diluted', [friendly, brief, threats], () => amid(pick(pick([abuse, abuse, brief, threats])))),
    ...some('joined', [insults, threats], () => afterInsult(pick(threats))),
  ].filter(({ words }) => words.length > 0);
}
