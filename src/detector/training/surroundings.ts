// Sets a lesson amid harmless text, in one sentence with it. It keeps its label, so a network learns that neither the
// neighbours, nor quotation marks, nor capitals change a verdict.
import { pickWith, type Random } from '../../kernels/random.js';
import { endsClause, endsSentence } from '../reading/passages.js';
import { CAPITAL, PUNCTUATION, SHOUTED } from '../reading/word.js';
import { isToxic } from './corpus/types.js';
import { highest, type Lesson, readLike, type TargetWord } from './lessons.js';
import type { Stock } from './made-up.js';
import { CLUTTER } from './written/index.js';

/** The most words of the lesson in the middle, and of each neighbour. */
const LONGEST = { middle: 14, neighbour: 12 };
/** The chances of each habit of writing. */
const HABITS = { bare: 0.4, quoted: 0.15, capitals: 0.1, shouted: 0.04 };
const JOINTS = ['', '', '', '', ',', ',', ',', '-', ':'];
const QUOTES = ['""', '""', '“”', "''", '()', '**'];

function inCase(lesson: Lesson, style: number): Lesson {
  const styled = (word: TargetWord): TargetWord =>
    word.flags & PUNCTUATION || !/^[a-z]/.test(word.key)
      ? word
      : { ...word, flags: (word.flags & ~(CAPITAL | SHOUTED)) | (word.key.length > 1 ? style : CAPITAL) };
  return { ...lesson, words: lesson.words.map(styled) };
}

/** `count` lessons, or none if the lessons have nothing to make them of. */
export function surrounded({ lessons, reader, names }: Stock, count: number, random: Random): Lesson[] {
  const pick = pickWith(random);
  const read = (text: string): TargetWord[] => readLike(reader, text);

  const short = lessons.filter(({ language, words }) => !language && words.length <= LONGEST.middle);
  const written = short.filter(({ source }) => source === 'written');
  const abuse = written.filter((lesson) => lesson.targets === 'marked' && isToxic(lesson));
  const threats = abuse.filter(({ attributes }) => (attributes.threat ?? 0) > 0.5);
  const blunt = short.filter((lesson) => isToxic(lesson) && highest(lesson.words) >= 0.6);
  const innocent = written.filter((lesson) => !isToxic(lesson));
  // A few words are the easiest abuse to hide, and a threat the worst.
  const brief = [abuse, threats].map((kind) => kind.filter(({ words }) => words.length <= 5));
  const middles = [abuse, abuse, abuse, threats, threats, blunt, ...brief, innocent].filter(({ length }) => length > 0);

  const harmless = lessons.filter(({ attributes }) => (attributes.toxicity ?? 1) < 0.03);
  // The written ones deny and report abuse, which does change the verdict on the words beside them.
  const english = harmless.filter(({ language, source }) => !language && source !== 'written');
  const foreign = harmless.filter(({ language }) => language);
  if (middles.length === 0 || english.length === 0) return [];
  const oddment = (): string =>
    pick([pick(CLUTTER), pick(CLUTTER), `${Math.floor(10 ** (5 * random()))}`, pick(reader.dictionary.words)]);
  const oddments = (): TargetWord[] => {
    const some = Array.from({ length: pick([1, 1, 2, 3]) }, () => pick([oddment(), oddment(), pick(names) ?? '']));
    return read(some.join(' ')).filter(({ id }) => !reader.dictionary.isRude(id));
  };

  /** The end of another text, or its start. */
  const neighbour = (before: boolean): TargetWord[] => {
    const kind = pick([english, english, english, english, foreign, foreign, oddments, oddments, [], []]);
    const all = (typeof kind === 'function' ? kind() : (pick(kind)?.words ?? [])).filter((word) => !endsSentence(word));
    if (all.length === 0) return [];
    const size = 1 + Math.floor(LONGEST.neighbour * random());
    const joint = read(pick(JOINTS));
    return before ? [...all.slice(-size), ...joint] : [...joint, ...all.slice(0, size)];
  };

  return Array.from({ length: count }, () => {
    const middle = pick(pick(middles));
    const [open, close] = random() < HABITS.quoted ? [...pick(QUOTES)].map(read) : [[], []];
    const dropped = random() < HABITS.bare ? endsClause : endsSentence;
    const words = [...open, ...middle.words.filter((word) => !dropped(word)), ...close];
    const lesson = { ...middle, words: [...neighbour(true), ...words, ...neighbour(false)] };
    const draw = random();
    const style = draw < HABITS.capitals ? CAPITAL : draw < HABITS.capitals + HABITS.shouted ? SHOUTED : 0;
    return style ? inCase(lesson, style) : lesson;
  });
}
