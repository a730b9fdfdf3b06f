// Drills in what the corpus has too little of: abuse that is brief, misspelt or amid other text, and its harmless twins.
import { mapValues } from '../../common/records.js';
import { type Picker, pickWith, type Random } from '../../kernels/random.js';
import { endsClause } from '../reading/passages.js';
import type { Reader } from '../reading/reader.js';
import { isToxic } from './corpus/types.js';
import { highest, type Lesson, readLike, type TargetWord } from './lessons.js';
import { CONTENT_RANK, type Stock } from './made-up.js';
import { misspelt, mistyped } from './typos.js';
import { CLUTTER, GROUPS, OTHER_GROUPS, PET_NAMES, PLACES, TIMES } from './written/index.js';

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
  const others = OTHER_GROUPS.map((group) => reader.read(group));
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
      words: lesson.words.toSpliced(
        at,
        length,
        ...pick(pick([groups, others])).map((word) => ({ ...word, target, attributes })),
      ),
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

/** How many drills of each kind are made, for each 1,000. */
export type Shares = Partial<Record<Kind, number>>;
type Kind =
  | 'homographs'
  | 'groups'
  | 'brief'
  | 'diluted'
  | 'civil'
  | 'mistyped'
  | 'addressed'
  | 'greeted'
  | 'cluttered'
  | 'misspelt'
  | 'joined'
  | 'disarmed'
  | 'dated';

/** About `count` drills, made from these lessons. */
export function drills(
  { lessons, reader, names: people }: Stock,
  shares: Shares,
  count: number,
  random: Random,
): Lesson[] {
  const pick = pickWith(random);
  const countOf = (kind: Kind): number => ((shares[kind] ?? 0) * count) / 1000;
  // Chat has abuse of a word or two that no public set has often.
  const brief = lessons.filter(({ source, language, words }) => source === 'written' && !language && words.length <= 3);
  const short = lessons.filter(({ language, words }) => !language && words.length <= 14);
  const friendly = short.filter(({ source, attributes }) => source === 'goemotions' && attributes.toxicity === 0);
  const abuse = short.filter((lesson) => lesson.source === 'written' && lesson.targets === 'marked' && isToxic(lesson));
  const [threats, insults] = (['threat', 'insult'] as const).map((name) =>
    abuse.filter(({ attributes }) => (attributes[name] ?? 0) > 0.5),
  );
  const curt = threats.filter(({ words }) => words.length <= 3);
  const plain = short.filter(({ words }) => words.length <= 7 && words.every(({ id }) => id >= 0));
  const rude = plain.filter((lesson) => lesson.source === 'written' && (lesson.attributes.insult ?? 0) > 0.5);
  const civil = plain.filter(({ attributes }) => attributes.toxicity === 0);
  const amid = (lesson: Lesson): Lesson =>
    runTogether(
      pick([
        [pick(friendly), lesson, pick(friendly)],
        [pick(friendly), lesson],
        [lesson, pick(friendly)],
      ]),
      lesson,
    );
  const blunt = short.filter(
    (lesson) => lesson.source !== 'written' && isToxic(lesson) && highest(lesson.words) >= 0.6,
  );
  // An excerpt may lack the words that make a post a threat or hate.
  const posts = lessons.filter(
    ({ toxicPost, words, attributes: { threat = 0, identityAttack = 0 } }) =>
      toxicPost && highest(words) >= 0.6 && threat + identityAttack < 0.3,
  );
  const innocent = short.filter(({ source, attributes }) => source === 'written' && attributes.toxicity === 0);
  const harmless = (text: string): TargetWord[] => readLike(reader, text);
  /** Only the marked words of insults that have one, which is rude wherever it stands. */
  const names = insults
    .map((lesson) => ({ ...lesson, words: lesson.words.filter(({ target }) => target > 0) }))
    .filter(({ words }) => words.length === 1 && reader.dictionary.rudeness[words[0].id] >= 40);
  const petName = (): Lesson => ({ ...pick(civil), words: harmless(pick(PET_NAMES)) });
  /** A few friendly words, and then a name for the reader, kind or not. */
  const addressed = (name: Lesson): Lesson => {
    const { words, ...lesson } = pick(friendly);
    const opening = { ...lesson, words: words.slice(0, pick([1, 2, 2, 3, 4, 6])) };
    return runTogether(
      pick([
        [opening, name],
        [opening, name],
        [name, opening],
      ]),
      name,
    );
  };
  /** Half of these are joined from two, and stand for the names that no list has. */
  const person = (): Lesson => ({
    ...pick(civil),
    words: harmless(
      pick(['', ',', ',']) + pick([pick(people), pick(people).slice(0, 4) + pick(people).slice(-4).toLowerCase()]),
    ),
  });
  /** Its comma stays, since most greetings have one. */
  const greeted = (name: Lesson): Lesson => ({
    ...name,
    words: [...pick(friendly).words.slice(0, pick([1, 1, 2, 3])), ...name.words],
  });
  const foreign = lessons.filter(({ language, attributes }) => language && attributes.toxicity === 0);
  const clutter = (): TargetWord[] =>
    Array.from({ length: pick([0, 1, 1, 2, 4]) }).flatMap(() =>
      foreign.length > 0 && random() < 0.3 ? pick(pick(foreign).words) : harmless(pick(CLUTTER)),
    );
  const cluttered = (lesson: Lesson): Lesson => ({ ...lesson, words: [...clutter(), ...lesson.words, ...clutter()] });
  const isRude = ({ id }: TargetWord): boolean => reader.dictionary.rudeness[id] >= 20;
  const armed = abuse.filter(
    ({ words, attributes }) => words.length <= 8 && words.some(isRude) && (attributes.identityAttack ?? 0) < 0.5,
  );
  const isContent = ({ id }: TargetWord): boolean => id > CONTENT_RANK;
  const everyday = friendly.flatMap(({ words }) =>
    words.filter((word) => isContent(word) && !word.flags && !reader.dictionary.isRude(word.id)),
  );
  /** With everyday words for its rude and its marked ones, it shows that the grammar of abuse is no abuse. */
  const disarmed = ({ words }: Lesson): Lesson => ({
    ...pick(innocent),
    words: words.map((word) => ({
      ...(isRude(word) || (word.target > 0 && isContent(word)) ? pick(everyday) : word),
      target: 0,
      attributes: undefined,
      taught: undefined,
    })),
  });
  const dated = (lesson: Lesson): Lesson => {
    const ending = pick([[PLACES], [TIMES], [PLACES, TIMES], [PLACES, TIMES]]).map((phrases) => pick(phrases));
    return runTogether([lesson, { ...lesson, words: harmless(ending.join(' ')) }], lesson);
  };
  const afterInsult = (threat: Lesson): Lesson => runTogether([pick(insults), threat], threat);
  const some = (kind: Kind, needs: readonly (readonly unknown[])[], make: () => Lesson): Lesson[] =>
    Array.from({ length: needs.every(({ length }) => length > 0) ? countOf(kind) : 0 }, make);
  return [
    ...homographs(lessons, reader, countOf('homographs'), pick),
    ...regrouped(lessons, reader, countOf('groups'), pick),
    ...some('brief', [brief, curt], () => pick(pick([brief, brief, brief, curt]))),
    // A word or two is the easiest abuse to hide, and a threat the worst.
    ...some('diluted', [friendly, blunt, brief, curt], () =>
      amid(pick(pick([abuse, abuse, abuse, blunt, brief, threats, threats, curt]))),
    ),
    ...some('civil', [friendly, innocent], () => amid(pick(innocent))),
    ...some('mistyped', [posts], () => mistyped(pick(posts), reader, random)),
    ...some('addressed', [friendly, names, civil], () => addressed(pick([pick(names), petName()]))),
    ...some('cluttered', [names, brief, civil], () => cluttered(pick(pick([names, brief, civil])))),
    ...some('misspelt', [rude, civil], () => misspelt(pick(pick([rude, civil])), reader, random)),
    ...some('joined', [insults, threats], () => afterInsult(pick(threats))),
    ...some('disarmed', [armed, everyday, innocent], () => disarmed(pick(armed))),
    ...some('greeted', [friendly, civil, people], () => greeted(person())),
    ...some('dated', [friendly, civil], () => dated(pick(pick([friendly, friendly, civil])))),
  ].filter(({ words }) => words.length > 0);
}
