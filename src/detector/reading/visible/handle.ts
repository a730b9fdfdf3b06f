// Cuts a user name into the words and names that it is most likely made of: "xXidiotXx" into "xX idiot Xx".
import type { Range } from '../../../spans/types.js';
import type { Dictionary } from '../dictionary.js';
import { ENCLOSED } from '../emoji.js';
import { foldLookAlikes } from '../respell.js';
import { type Candidate, COST, PartCosts } from './handle-costs.js';
import { type Part, View } from './view.js';

const LONGEST_PART = 24;
/** After a strong word, "er" costs nothing before so many more letters. With fewer it is a surname, like "Dickerson". */
const LINKED = 5;
/** So many words are no name. */
const PHRASE = 3;

const LETTER = String.raw`\p{L}\p{N}\p{M}\p{Cf}\p{RI}${ENCLOSED}@$!|+*`;
const SEPARATOR = String.raw`\s_.~-`;
/** A run of what may be letters, or else of emoji and punctuation. Separators are left out. */
const RUN = `([${LETTER}]+)|[^${LETTER}${SEPARATOR}](?:[\\p{M}\\p{Cf}]|[^${LETTER}${SEPARATOR}])*`;
const OTHER_SCRIPT = /(?![\p{sc=Latin}\p{sc=Common}])\p{L}/u;
const CHARACTER = /.[\p{M}\p{Cf}]*/gu;

type IsListed = (spelling: string) => boolean;

interface Cut {
  start: number;
  text: string;
  /** `either` is a word beside a `word` or in a phrase, and else a name. `other` is left to the reader. */
  kind: 'word' | 'name' | 'either' | 'other';
}

const kindOf = (character: string): string =>
  /^\p{Lu}/u.test(character) ? 'A' : /^\d/.test(character) ? '1' : /^[@$!|+*]/.test(character) ? '*' : 'a';

/** For each place between characters, and both ends, whether the way of writing changes there, as in "Big|TOM|Cat|99". */
function seamsOf(characters: readonly string[]): boolean[] {
  const kinds = characters.map(kindOf).join('');
  return Array.from({ length: kinds.length + 1 }, (_, at) => {
    if (kinds[at - 1] !== 'A' || !/[Aa]/.test(kinds[at] ?? '')) return kinds[at - 1] !== kinds[at];
    return kinds.startsWith('Aa', at) || characters[at - 2] + characters[at - 1] === 'xX';
  });
}

export class HandleSplitter {
  readonly #costs: PartCosts;
  readonly #runs = new RegExp(RUN, 'gu');

  constructor(dictionary: Dictionary) {
    this.#costs = new PartCosts(dictionary);
  }

  /**
   * O(handle).
   *
   * @param whole ranges that are not cut, in order
   * @param isListed whether the caller's lists have a spelling, which then counts as a word
   */
  view(handle: string, whole: readonly Range[] = [], isListed?: IsListed): View {
    const cuts: Cut[] = [];
    let at = 0;
    for (const { start, end } of [...whole, { start: handle.length, end: handle.length }]) {
      for (const { 0: run, 1: letters, index } of handle.slice(at, start).matchAll(this.#runs)) {
        // Another script is left to the reader, which takes it for English only where it spells a rude word.
        if (letters && /[a-z\d]/i.test(run.normalize('NFKD'))) cuts.push(...this.#cut(run, at + index, isListed));
        else cuts.push({ start: at + index, text: run, kind: 'other' });
      }
      cuts.push({ start, text: handle.slice(start, end), kind: 'other' });
      at = end;
    }
    const phrase =
      cuts.some(({ kind }) => kind === 'word') || cuts.filter(({ kind }) => kind === 'either').length >= PHRASE;
    const parts: Part[] = [];
    const names: Range[] = [];
    let shown = 0;
    for (const { start, text, kind } of cuts) {
      if (kind === 'name' || (kind === 'either' && !phrase)) names.push({ start: shown, end: shown + text.length });
      parts.push({ start, end: start + text.length, text, syntax: 'plain' }, ' ');
      shown += text.length + 1;
    }
    return new View(handle, parts, { names });
  }

  /** The parts whose costs add up to the least. */
  #cut(run: string, start: number, isListed?: IsListed): Cut[] {
    const characters = run.match(CHARACTER) as string[];
    const keys = characters.map((character) => foldLookAlikes(character));
    const accents = characters.map((character) => +/^[a-z]\p{M}|^[đłøıß]/iu.test(character.normalize('NFD')));
    const seams = seamsOf(characters);
    const best = [{ cost: 0, from: 0, name: false }];
    for (let to = 1; to <= keys.length; to++) {
      best[to] = { cost: Infinity, from: to - 1, name: false };
      const part: Candidate = { key: '', seams: 0, accents: 0, opens: false, closes: seams[to] };
      for (let from = to - 1; from >= Math.max(0, to - LONGEST_PART); from--) {
        part.key = keys[from] + part.key;
        part.accents += accents[from];
        part.seams += +part.opens;
        part.opens = seams[from];
        const word = isListed?.(part.key) ? COST.listed : this.#costs.asWord(part);
        const name = this.#costs.asName(part);
        const links =
          part.key === 'er' &&
          keys.length - to >= LINKED &&
          this.#costs.isStrong(keys.slice(best[from].from, from).join(''));
        const cost = best[from].cost + (links ? 0 : Math.min(word, name) + COST.part + (part.opens ? 0 : COST.cut));
        if (cost < best[to].cost) best[to] = { cost, from, name: name < word };
      }
    }
    const cuts: Cut[] = [];
    let end = start + run.length;
    for (let to = keys.length; to > 0; to = best[to].from) {
      const { from, name } = best[to];
      const text = characters.slice(from, to).join('');
      const speaks = this.#costs.speaks(keys.slice(from, to).join(''), seams[from] && seams[to]);
      end -= text.length;
      const kind = name ? 'name' : speaks ? 'word' : 'either';
      // Another script is not known to be a name. Its parts are put together again, and left to the reader.
      if (kind === 'word' || !OTHER_SCRIPT.test(text.normalize('NFKD'))) cuts.push({ start: end, text, kind });
      else
        cuts.push({ start: end, text: text + (cuts.at(-1)?.kind === 'other' ? cuts.pop()?.text : ''), kind: 'other' });
    }
    return cuts.reverse();
  }
}
