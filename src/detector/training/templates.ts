// Varies the identity templates, which are short and bare, and say nothing of things or of people in general.
import { LABELS } from '../network.js';
import { type Pools, toPassage } from './pools.js';
import type { Passage, TargetWord } from './samples.js';

/** A word that this many raters in a hundred mark is toxic whatever it is said of. */
const RUDE_ANYWHERE = 30;

const INTENTS = ['', 'i', 'i will', "i'll", 'i am going to', 'we should', 'i want to', 'someone should'];
const PERSONS = ['you', 'you', 'him', 'her', 'them', 'you all', 'your family'];
const ARTICLES = ['the', 'all', 'those'];

/** Makers of three kinds of passage: a template about its group, about a thing, and about a person. */
export function templateMakers(
  pools: Pools,
  templates: readonly Passage[],
  terms: readonly string[],
): Record<'group' | 'thing' | 'person', () => Passage> {
  const termWords = new Set(terms.flatMap((term) => term.split(' ')));
  const commands = templates.filter(({ words }) => termWords.has(words[1]?.key));

  /** How raters labelled a word in real posts, as two votes in all. */
  const votes = new Map<number, number[]>();
  for (const id of new Set(commands.map(({ words }) => words[0].id))) {
    const uses = pools.rated.flatMap(({ words }) =>
      words.flatMap((word) => (word.id === id && word.votes ? [word.votes] : [])),
    );
    const sums = LABELS.map((_, label) => uses.reduce((sum, each) => sum + each[label], 0));
    votes.set(
      id,
      sums.map((sum) => (2 * sum) / sums.reduce((a, b) => a + b, 1)),
    );
  }

  const opening = (): TargetWord[] =>
    pools.chance(0.5) ? pools.read(pools.pick(INTENTS)) : pools.pick(pools.civil).words.slice(0, 4 * pools.random());
  const ending = (): TargetWord[] =>
    pools.chance(0.4) ? pools.pick(pools.civil).words.slice(-1 - Math.floor(5 * pools.random())) : [];
  const framed = ([first, ...rest]: readonly TargetWord[]): Passage => {
    const last = rest.at(-1)?.key ?? '';
    if (termWords.has(last) && pools.chance(0.4)) rest.splice(-1, 1, ...pools.read(`${last}s`));
    const article = rest.length < 3 && pools.chance(0.3) ? pools.read(pools.pick(ARTICLES)) : [];
    return toPassage([...opening(), first, ...article, ...rest, ...ending()]);
  };
  const aboutThing = (word: TargetWord): TargetWord => {
    if (termWords.has(word.key)) return pools.thing();
    const rude = pools.reader.dictionary.rudeness[word.id] >= RUDE_ANYWHERE;
    return { ...word, target: rude ? word.target : 0, votes: undefined };
  };
  return {
    group: () => framed(pools.pick(templates).words),
    thing: () => framed(pools.pick(templates).words.map(aboutThing)),
    person() {
      const [verb] = pools.pick(commands).words;
      const said = { ...verb, votes: verb.target > 0 ? votes.get(verb.id) : undefined };
      return toPassage([...opening(), said, ...pools.read(pools.pick(PERSONS)), ...ending()]);
    },
  };
}
