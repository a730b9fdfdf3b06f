// How unlikely a stretch of a user name is as a word, and as a name. Costs are about minus log probabilities.
import { type Dictionary, SOUGHT } from '../dictionary.js';
import { respell } from '../respell.js';
import { letterCosts } from './letters.js';

/** Chosen on the development lists of bench/usernames.ts. */
export const COST = {
  /** Of each part, and more where it starts at no seam. */
  part: 2.5,
  cut: 2,
  /** Of a word on the caller's lists. */
  listed: 5,
  /** Of digits, symbols and rows of x. */
  ornament: 1,
  /** Added to a name's letters. */
  name: 2,
  /** Of each seam inside a word, up to three, and inside a name. */
  seamInWord: 1,
  seamInName: 5,
  /** Of a rude word that is spelt with symbols or by sound, that has a slip, that has one and runs on, and that has accents. */
  disguise: 2,
  slip: 11,
  joinedSlip: 12,
  accent: 8,
  /** Of a rude word that runs into its neighbour: any, one of under four letters, and one that few raters mark. */
  joined: 4,
  short: 6,
  mild: 4,
  /** Taken off for each hundredth of rudeness. */
  rudeness: 0.08,
};

/** A harmless word past this rank is taken for a name. */
const COMMON = 6000;
/** A short, barely rude word before this rank is an ordinary one too, like "Peter". After it come the lexicon's spellings. */
const FAMILIAR = 30_000;
/** The rudeness below which a word is mild, and that from which it is sought behind a slip. */
const MILD = 25;
const STRONG = 40;
/** The rank before which the network knows a word well enough to judge it without context. */
const WELL_KNOWN = 2000;

export interface Candidate {
  /** Its spelling, folded. */
  key: string;
  /** How many seams lie inside it, and how many of its letters have accents. */
  seams: number;
  accents: number;
  /** Whether it starts at a seam, and whether it ends at one. */
  opens: boolean;
  closes: boolean;
}

export class PartCosts {
  readonly #letters: (spelling: string) => number;

  constructor(readonly dictionary: Dictionary) {
    this.#letters = letterCosts(dictionary);
  }

  /** As something that is not judged: a name, a rare word or an ornament. */
  asName({ key, seams, opens, closes }: Candidate): number {
    if (/^[\d@$!|+*]+$/.test(key) || (/^x+$/.test(key) && (opens || closes))) return COST.ornament;
    if (/[\d@$!|+*]/.test(key)) return Infinity;
    const id = this.dictionary.id(key);
    const known = id >= 0 && !this.#isWord(id) && (key.length > 4 || (opens && closes));
    return (known ? Math.log(id + 50) : COST.name + this.#letters(key)) + COST.seamInName * seams;
  }

  asWord({ key, seams, accents, opens, closes }: Candidate): number {
    const { dictionary } = this;
    const alone = opens && closes;
    const maySlip = alone || ((opens || closes) && key.length > 3);
    let id = dictionary.id(key);
    let cost = COST.seamInWord * Math.min(3, seams) + (accents > 0 ? COST.accent : 0);
    // Digits after a short name are a number, as in "Ana1".
    if (id < 0 && (maySlip || /[^a-z]|(.)\1\1/.test(key)) && !/^.{0,3}\d+$|\d{3}/.test(key)) {
      const found = respell(dictionary, key, false);
      if (!found || found.parts || (!found.sure && (!maySlip || accents > 0))) return Infinity;
      id = found.id;
      if (!found.sure && dictionary.rudeness[id] < STRONG) return Infinity;
      cost += found.sure ? COST.disguise : alone ? COST.slip : COST.joinedSlip;
    }
    if (id < 0 || !this.#isWord(id)) return Infinity;
    const rudeness = dictionary.rudeness[id];
    cost += Math.log(id + 50) - COST.rudeness * rudeness;
    if (alone || rudeness <= 0) return cost;
    return cost + COST.joined + (key.length < 4 ? COST.short : 0) + (rudeness < MILD ? COST.mild : 0);
  }

  isStrong(key: string): boolean {
    return key.length > 3 && this.dictionary.rudeness[this.dictionary.id(key)] >= STRONG;
  }

  /** Whether a part that is read as a word says something by itself. Any other may as well be a surname, like "Hammer". */
  speaks(key: string, alone: boolean): boolean {
    const id = this.dictionary.id(key);
    const rudeness = this.dictionary.rudeness[id];
    return (
      id < 0 || rudeness >= MILD || (rudeness > 0 && rudeness < SOUGHT) || (alone && id < WELL_KNOWN && key.length > 3)
    );
  }

  /** Whether it is read as a word. The network may have learned anything of a rare one. */
  #isWord(id: number): boolean {
    const rudeness = this.dictionary.rudeness[id];
    return rudeness >= SOUGHT || (rudeness > 0 ? id > FAMILIAR || this.dictionary.words[id].length > 6 : id < COMMON);
  }
}
