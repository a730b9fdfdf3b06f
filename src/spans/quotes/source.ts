// Lists the places in a text that a quotation may stand for.
import { ToxspanError } from '../../common/errors.js';
import { MAX_PLACES } from '../../common/limits.js';
import type { Range } from '../types.js';
import { CUTS, type Folded, fold, isSpaced, KINDS, part } from './fold.js';
import { SuffixArray, type Suffixes } from './suffix-array.js';
import { type Reading, readingsWithTypos, SHORTEST } from './typos.js';

/** Places in text order that fit a quotation equally well. */
export interface Candidates {
  places: readonly Range[];
  /** 0 for the very words. `COSTS` has the scale. */
  cost: number;
  fuzzy: boolean;
}

/** Breaking the order costs more than one change of spelling, and less than two. */
export const COSTS = {
  overlap: 2,
  otherContext: 3,
  respelt: 4,
  cut: 5,
  typo: 4,
  spacing: 0.08,
  capital: 0.01,
  outOfOrder: 7,
};

/** From this length on, a quotation is no accident even where it cuts a word. */
const UNMISTAKABLE = 16;

/** What a model puts around a quotation. */
const isWrapping = (code: number): boolean => '"*.,;:!?'.includes(String.fromCodePoint(code));

function unwrapped(quote: Folded): Folded[] {
  const from = quote.codes.findIndex((code) => !isWrapping(code));
  const to = quote.codes.findLastIndex((code) => !isWrapping(code)) + 1;
  const { length } = quote.codes;
  if (from < 0 || to - from === length) return [];
  // One layer first, so that `"Yahoo!"` keeps its own mark.
  const layer = part(quote, Math.min(from, 1), Math.max(to, length - 1));
  return [layer, part(quote, from, to)];
}

const countWords = ({ kinds, cuts }: Folded): number =>
  kinds.filter((kind, at) => isSpaced(kind) && (!isSpaced(kinds[at - 1]) || cuts[at] === CUTS.nothing)).length || 1;

/** What folding loses, and a copy tends to keep. */
const styleOf = (words: string) => ({ spaced: /\s/.test(words), capital: /^\p{Lu}/u.test(words) });

export class Source {
  readonly text: string;
  readonly folded: Folded;
  readonly #index: SuffixArray;
  readonly #fuzzy: boolean;
  readonly #wholeWords: boolean;
  /** Many quotations may lead to the same frequent words. */
  readonly #places = new Map<string, Range[]>();
  readonly #styles = new Map<readonly Range[], Range[][]>();
  #held = 0;

  constructor(text: string, { fuzzy = true, wholeWords = true }) {
    this.text = text;
    this.folded = fold(text);
    this.#index = new SuffixArray(this.folded.codes);
    this.#fuzzy = fuzzy;
    this.#wholeWords = wholeWords;
  }

  range(from: number, to: number): Range {
    return { start: this.folded.starts[from], end: this.folded.ends[to - 1] };
  }

  /** The ranges that `locate` makes of the suffixes' positions. `key` stands for all that it depends on. */
  #ranges(suffixes: Suffixes, key: string, locate: (at: number) => Range | undefined): Range[] {
    const name = `${suffixes.low} ${suffixes.depth} ${key}`;
    let places = this.#places.get(name);
    if (places) return places;
    places = [];
    for (const at of this.#index.positions(suffixes)) {
      const place = locate(at);
      if (place) places.push(place);
    }
    this.#held += places.length;
    if (this.#held > MAX_PLACES) {
      throw new ToxspanError(`the quotations occur at over ${MAX_PLACES} places; align them on parts of the text`);
    }
    this.#places.set(name, places);
    return places;
  }

  /** The reading's places whose worse end makes this cut, and that have no more than `words` words. */
  #read({ suffixes, before, after }: Reading, cut: number, words: number): Range[] {
    const { kinds, cuts, starts, ends } = this.folded;
    const isDigit = (at: number): boolean => kinds[at] === KINDS.digit;
    const isLetter = (at: number): boolean => kinds[at] > KINDS.other && !isDigit(at);
    const touches = (at: number): boolean => ends[at - 1] >= starts[at];
    // The space in `PS 4` does not count.
    const hasSpace = (at: number): boolean =>
      cuts[at] === CUTS.nothing && isSpaced(kinds[at - 1]) && isSpaced(kinds[at]) && isDigit(at - 1) === isDigit(at);
    return this.#ranges(suffixes, `${before} ${after} ${cut} ${words}`, (at) => {
      const from = at - before;
      const to = at + suffixes.depth + after;
      if (Math.max(cuts[from], cuts[to]) !== cut) return;
      if ((before && !(isLetter(from) && touches(at))) || (after && !(isLetter(to - 1) && touches(to - 1)))) return;
      for (let i = from + 1, count = 1; i < to && words < Infinity; i++) if (hasSpace(i) && ++count > words) return;
      return this.range(from, to);
    });
  }

  #whole(quote: Folded, cuts: readonly number[]): Candidates[] {
    const suffixes = this.#index.follow(this.#index.all, quote.codes);
    if (!suffixes) return [];
    // `Isa` is not `is a`.
    const words = quote.codes.length < SHORTEST ? countWords(quote) : Infinity;
    return cuts.map((cut) => ({
      places: this.#read({ suffixes, before: 0, after: 0, typos: 0 }, cut, words),
      cost: COSTS.respelt + cut * COSTS.cut,
      fuzzy: false,
    }));
  }

  #withTypos(quote: Folded): Candidates[] {
    const words = countWords(quote);
    return readingsWithTypos(this.folded, this.#index, quote).flatMap((reading) => {
      const { suffixes, before, after, typos } = reading;
      // Of readings that overlap, as they do without spaces, the best keeps all the letters and guesses at no end.
      const added = suffixes.depth + before + after - quote.codes.length;
      const doubt = (added > 0 ? 0 : added === 0 ? 0.1 : 0.5) + 0.2 * (before + after);
      // A letter too many may stand where the text has a space.
      return [CUTS.nothing, CUTS.compound].map((cut) => ({
        places: this.#read(reading, cut, added < 0 && suffixes.depth > SHORTEST ? words + 1 : words),
        cost: typos * COSTS.typo + cut * COSTS.cut + doubt,
        fuzzy: true,
      }));
    });
  }

  /** Breaks ties in favour of the places that are written as the quotation is. */
  #byStyle(words: string, { places, cost, fuzzy }: Candidates): Candidates[] {
    if (places.length === 0) return [];
    let lists = this.#styles.get(places);
    if (!lists) {
      lists = [[], [], [], []];
      for (const place of places) {
        const { spaced, capital } = styleOf(this.text.slice(place.start, place.end));
        lists[2 * Number(spaced) + Number(capital)].push(place);
      }
      this.#styles.set(places, lists);
    }
    const { spaced, capital } = styleOf(words);
    return lists.map((list, style) => {
      const extra = (style >= 2 === spaced ? 0 : COSTS.spacing) + (style % 2 === Number(capital) ? 0 : COSTS.capital);
      return { places: list, cost: cost + extra, fuzzy };
    });
  }

  /** Those with the very words are taken out, and come first. */
  #byExactness(words: string, { places, cost, fuzzy }: Candidates): Candidates[] {
    const exact: Range[] = [];
    const others: Range[] = [];
    for (const place of places) {
      // A run of dashes or quotation marks may reach past the quotation.
      const at = this.text.slice(place.start, place.end).indexOf(words);
      if (at < 0) others.push(place);
      else if (place.end - place.start === words.length) exact.push(place);
      else exact.push({ start: place.start + at, end: place.start + at + words.length });
    }
    return [
      { places: exact, cost: cost - COSTS.respelt, fuzzy },
      { places: others, cost, fuzzy },
    ];
  }

  /** The best first. A looser kind of match is tried only where no stricter one is found. */
  candidates(words: string): Candidates[] {
    const quote = fold(words);
    if (quote.codes.length === 0) return [];
    const forms = [quote, ...unwrapped(quote)];
    const cuts: number[] = [CUTS.nothing, CUTS.compound, ...(this.#wholeWords ? [] : [CUTS.word])];
    const written = (form: Folded): string => words.slice(form.starts[0], form.ends.at(-1));
    const ranked = (form: Folded, found: Candidates[]): Candidates[] =>
      found.flatMap((each) => this.#byStyle(written(form), each));
    const asWritten = (form: Folded, allowed: number[]): Candidates[] =>
      ranked(form, this.#whole(form, allowed)).flatMap((each) => this.#byExactness(written(form), each));
    const attempts = [
      ...forms.map((form) => () => asWritten(form, cuts)),
      ...(this.#fuzzy ? forms.map((form) => () => ranked(form, this.#withTypos(form))) : []),
      ...forms.map((form) => () => (form.codes.length >= UNMISTAKABLE ? asWritten(form, [CUTS.word]) : [])),
    ];
    for (const attempt of attempts) {
      const found = attempt().filter(({ places }) => places.length > 0);
      if (found.length > 0) return found.sort((a, b) => a.cost - b.cost);
    }
    return [];
  }

  /** The places of the codes [from, to) of `copy` at which the text also has its codes [left, right). */
  inContext(copy: Folded, [left, from, to, right]: readonly number[]): Range[] {
    const suffixes = this.#index.follow(this.#index.all, copy.codes, left, right);
    if (!suffixes) return [];
    const cut = Math.max(copy.cuts[from], copy.cuts[to], CUTS.compound);
    const { cuts } = this.folded;
    return this.#ranges(suffixes, `within ${from - left} ${to - left} ${cut}`, (at) => {
      const [start, end] = [at + from - left, at + to - left];
      return Math.max(cuts[start], cuts[end]) <= cut ? this.range(start, end) : undefined;
    });
  }
}
