// Chooses a place for each quotation of a list, keeping as much of their order as their spelling allows.
import { firstIndex } from '../algebra.js';
import type { Range } from '../types.js';
import { type Candidates, COSTS } from './source.js';

export interface Quotation {
  text: string;
  label?: string;
  /** The best first. */
  candidates: readonly Candidates[];
}

export interface Choice {
  place: Range;
  fuzzy: boolean;
}

/** Quotations that are placed in order, the latest first. */
interface Chain extends Choice {
  quote: number;
  /** The furthest end among them. */
  reach: number;
  previous?: Chain;
}

interface Path {
  chain?: Chain;
  cost: number;
}

/** The paths that are kept. The order is found again after a jump of up to about this many quotations. */
const BEAM = 64;
/** How many quotations back a place is checked for being taken. */
const DEEPEST = 16;

const overlap = (a: Range, b: Range): boolean => a.start < b.end && b.start < a.end;
const same = (a: Range, b: Range): boolean => a.start === b.start && a.end === b.end;
const reachOf = ({ chain }: Path): number => chain?.reach ?? 0;

/** The cheapest way through the list, on which each quotation follows or overlaps the last, or is left out. */
function bestChain(quotes: readonly Quotation[]): Chain | undefined {
  const isTaken = (chain: Chain | undefined, place: Range, text: string): boolean => {
    for (let depth = 0; chain && chain.reach > place.start && depth < DEEPEST; depth++, chain = chain.previous) {
      if ((quotes[chain.quote].text === text ? overlap : same)(chain.place, place)) return true;
    }
    return false;
  };
  let paths: Path[] = [{ cost: 0 }];
  for (const [quote, { text, candidates }] of quotes.entries()) {
    if (candidates.length === 0) continue;
    const next = paths.map(({ chain, cost }): Path => ({ chain, cost: cost + COSTS.outOfOrder }));
    for (const { places, cost, fuzzy } of candidates) {
      for (const path of paths) {
        const { chain: previous } = path;
        const reach = reachOf(path);
        const extend = (place: Range, extra: number): void => {
          const chain = { place, fuzzy, quote, reach: Math.max(reach, place.end), previous };
          next.push({ chain, cost: path.cost + cost - candidates[0].cost + extra });
        };
        const clear = firstIndex(places.length, (i) => places[i].start >= reach);
        if (clear < places.length) extend(places[clear], 0);
        if (!previous) continue;
        let nested = firstIndex(clear, (i) => places[i].end > previous.place.start);
        while (nested < clear && isTaken(previous, places[nested], text)) nested++;
        if (nested < clear) extend(places[nested], COSTS.overlap);
      }
    }
    // A path that has used more of the text is worth keeping only if it is cheaper.
    paths = [];
    for (const path of next.sort((a, b) => reachOf(a) - reachOf(b) || a.cost - b.cost)) {
      if (path.cost < (paths.at(-1)?.cost ?? Infinity)) paths.push(path);
    }
    paths = paths.slice(-BEAM);
  }
  return paths.at(-1)?.chain;
}

/** No place is given twice, except under different labels to quotations that have no other. */
export function assign(quotes: readonly Quotation[]): (Choice | undefined)[] {
  const choices: (Choice | undefined)[] = quotes.map(() => undefined);
  const labelsAt = new Map<string, Set<string | undefined>>();
  const placesOf = new Map<string, Range[]>();
  const keyOf = ({ start, end }: Range): string => `${start} ${end}`;
  const take = (quote: number, { place, fuzzy }: Choice): void => {
    const { text, label } = quotes[quote];
    choices[quote] = { place, fuzzy };
    labelsAt.set(keyOf(place), (labelsAt.get(keyOf(place)) ?? new Set<string | undefined>()).add(label));
    const own = placesOf.get(text) ?? [];
    const at = firstIndex(own.length, (i) => own[i].start > place.start);
    own.splice(at, 0, place);
    placesOf.set(text, own);
  };
  const isFree = (place: Range, { text }: Quotation): boolean => {
    const own = placesOf.get(text) ?? [];
    const near = own[firstIndex(own.length, (i) => own[i].end > place.start)];
    return !labelsAt.has(keyOf(place)) && !(near && overlap(near, place));
  };
  const canShare = (place: Range, { label }: Quotation): boolean => labelsAt.get(keyOf(place))?.has(label) === false;

  const inOrder: Chain[] = [];
  for (let chain = bestChain(quotes); chain; chain = chain.previous) inOrder.push(chain);
  for (const chain of inOrder.reverse()) if (isFree(chain.place, quotes[chain.quote])) take(chain.quote, chain);

  const exhausted = new Set<string>();
  let after = 0;
  /** The first place that passes, from `after` on and then from the text's start. */
  const find = (quotation: Quotation, passes: typeof isFree): Choice | undefined => {
    for (const { places, fuzzy } of quotation.candidates) {
      const first = firstIndex(places.length, (i) => places[i].start >= after);
      for (let step = 0; step < places.length; step++) {
        const place = places[(first + step) % places.length];
        if (passes(place, quotation)) return { place, fuzzy };
      }
    }
    return undefined;
  };
  for (const [quote, quotation] of quotes.entries()) {
    const key = JSON.stringify([quotation.text, quotation.label]);
    if (!choices[quote] && !exhausted.has(key)) {
      const choice = find(quotation, isFree) ?? find(quotation, canShare);
      if (choice) take(quote, choice);
      else exhausted.add(key);
    }
    after = choices[quote]?.place.end ?? after;
  }
  return choices;
}
