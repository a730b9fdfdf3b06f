// Made-up passages that keep a detector from learning short cuts: that a topic, an identity term or the frame "you
// are a" is toxic, or that an encyclopedia's talk is not.

import { endsSentence } from '../passages.js';
import { CAPITAL, PUNCTUATION, SHOUTED } from '../word.js';
import { type DisguiseName, disguiseWord } from './disguises.js';
import { highest, type Pools, toPassage } from './pools.js';
import type { Passage, TargetWord } from './samples.js';
import { templateMakers } from './templates.js';

/** The other families are held out. Only dropped letters teach how far to trust a guess, so they come most often. */
const TRAINED_DISGUISES: DisguiseName[] = ['digits', 'masked', 'repeated', 'dropped', 'dropped', 'dropped'];

const DECORATIONS = ['*', '* *', '* * *', '#', '_', '~', '$', '!', '🙂'];

type Words = readonly TargetWord[];

/** Some passages lose their full stop, their capitals, or their small letters. */
function restyled(pools: Pools, { words, weight }: Passage): Passage {
  const kept = pools.chance(0.3) && endsSentence(words[words.length - 1]) ? words.slice(0, -1) : words;
  if (pools.chance(0.7)) return toPassage(kept, weight);
  const style = pools.chance(0.25) ? SHOUTED : 0;
  const flags = (word: TargetWord): number =>
    word.flags & PUNCTUATION ? word.flags : (word.flags & ~(CAPITAL | SHOUTED)) | style;
  return toPassage(
    kept.map((word) => ({ ...word, flags: flags(word) })),
    weight,
  );
}

/** Harmless words are disguised too, or an odd spelling alone would count as toxic. */
function disguised(pools: Pools, words: Words): Passage {
  const hide = (word: TargetWord): Words => {
    if ((word.target < 0.3 && pools.chance(0.9)) || !/^[a-z]{3,}$/.test(word.key)) return [word];
    const spelling = disguiseWord(pools.pick(TRAINED_DISGUISES), word.key, pools.random);
    return pools.read(spelling, word.target).map((part) => ({ ...part, votes: word.votes }));
  };
  return toPassage(words.flatMap(hide));
}

/** A toxic sentence with something harmless in the place of each marked word. */
function cleaned(pools: Pools, sentences: readonly Passage[], replace: () => Words): Passage {
  const { words } = pools.pick(sentences);
  const swapped = words.flatMap((word) => (word.target < 0.15 || pools.isGrammar(word) ? [word] : replace()));
  return toPassage(swapped.map((word) => ({ ...word, target: 0, votes: undefined })));
}

/** Stars and faces around a word are decoration far more often than a mask. */
function decorated(pools: Pools, words: Words): Passage {
  const spot = pools.pick(words);
  const marks = pools.read(pools.pick(DECORATIONS));
  return toPassage(words.flatMap((word) => (word === spot ? [...marks, word, ...marks] : [word])));
}

/** Raters tend to mark only a post's worst word, but one insult does not excuse the next. */
function tirade(pools: Pools): Passage {
  const clause = (): Words => {
    const { words } = pools.pick(pools.toxic);
    const [worst, reach] = [words.findIndex(({ target }) => target === highest(words)), 1 + 8 * pools.random()];
    return [...words.slice(Math.max(0, worst - reach), worst + reach), ...pools.read(',')];
  };
  return toPassage(Array.from({ length: pools.chance(0.5) ? 2 : 3 }, clause).flat(), 0.5);
}

/** Returns a function that makes one epoch's passages: for each kind, its share of `count`. */
export function augmenter(
  pools: Pools,
  identity: readonly Passage[],
  terms: readonly string[],
  count: number,
): () => Passage[] {
  const { toxic, harmless, civil } = pools;
  const templates = templateMakers(pools, identity, terms);
  const plain = [...civil, ...harmless];
  const curt = toxic.filter(({ words }) => words.length < 10);
  const someTerms = (): Words => {
    const several = Array.from({ length: pools.chance(0.6) ? 1 : 2 + 2 * pools.random() }, () => pools.pick(terms));
    const words = pools.read(several.join(' ') + (pools.chance(0.3) ? 's' : ''));
    return words.map((word) => ({ ...word, flags: pools.chance(0.4) ? CAPITAL : 0 }));
  };
  const withTerms = ({ words }: Passage): Passage => {
    const spot = pools.pick(words.filter((word) => pools.isThing(word)));
    return toPassage(words.flatMap((word) => (word === spot ? someTerms() : [word])));
  };
  const kinds: [share: number, make: () => Passage][] = [
    [1, () => pools.pick(harmless)],
    [0.5, () => pools.pick(toxic)],
    [0.4, () => tirade(pools)],
    [0.2, () => toPassage([civil, toxic, civil].flatMap((pool) => pools.pick(pool).words))],
    [0.6, () => disguised(pools, pools.pick(toxic).words)],
    [0.1, () => disguised(pools, pools.pick(civil).words)],
    [0.05, () => decorated(pools, pools.pick(plain).words)],
    [0.3, () => cleaned(pools, toxic, () => [pools.thing()])],
    [0.6, () => cleaned(pools, curt, () => [pools.rareThing()])],
    [0.15, () => cleaned(pools, toxic, someTerms)],
    [0.4, () => withTerms(pools.pick(plain))],
    [0.4, templates.group],
    [0.4, templates.thing],
    [0.2, templates.person],
  ];
  return () => kinds.flatMap(([share, make]) => Array.from({ length: share * count }, () => restyled(pools, make())));
}
