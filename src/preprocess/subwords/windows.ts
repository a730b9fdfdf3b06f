// Fits a text of any length to a model, as overlapping windows of subwords.
import { OptionError } from '../../common/errors.js';
import type { Range } from '../../spans/types.js';
import { type Pooling, poolingRanges } from './pooling.js';
import type { Subword } from './tokenizer.js';

/** One input of the model, special tokens included. Its results from `from` up to `to` are the ones to use. */
export interface Window {
  ids: Int32Array;
  typeIds: Int32Array;
  from: number;
  to: number;
}

/** The windows' used results, joined, give one row a subword. `ranges` pools those rows to words. */
export interface Plan {
  windows: Window[];
  ranges: Int32Array;
}

/** Windows of at most `size` overlap by half, and each subword is used from the one where it has most context. */
export function planWindows(
  encoded: readonly Subword[],
  words: readonly Range[],
  size: number,
  pooling: Pooling,
): Plan {
  const subwords = encoded.filter(({ special }) => !special);
  const lead = Math.max(0, encoded.indexOf(subwords[0]));
  const [before, after] = [encoded.slice(0, lead), encoded.slice(lead + subwords.length)];
  const room = size - before.length - after.length;
  if (room < 1) throw new OptionError(`a window of ${size} leaves no room beside ${size - room} special tokens`);
  const stride = Math.ceil(room / 2);
  const last = Math.max(0, subwords.length - room);
  const windows: Window[] = [];
  // With no subword at all, the first special token stands for every word.
  const total = Math.max(1, subwords.length);
  for (let start = 0, done = 0; done < total; ) {
    const next = Math.min(start + stride, last);
    const until = start === last ? total : Math.ceil((start + room + next) / 2);
    const inputs = [...before, ...subwords.slice(start, start + room), ...after];
    if (inputs.length === 0) inputs.push({ id: 0, typeId: 0 } as Subword);
    windows.push({
      ids: new Int32Array(inputs.map(({ id }) => id)),
      typeIds: new Int32Array(inputs.map(({ typeId }) => typeId)),
      from: lead + done - start,
      to: lead + until - start,
    });
    [start, done] = [next, until];
  }
  return { windows, ranges: poolingRanges(words, subwords, pooling) };
}

/** The pooling ranges of several texts whose rows are packed one text after another. */
export function packRanges(plans: readonly Plan[]): Int32Array {
  const packed = new Int32Array(plans.reduce((sum, { ranges }) => sum + ranges.length, 0));
  let [at, rows] = [0, 0];
  for (const { windows, ranges } of plans) {
    for (const index of ranges) packed[at++] = rows + index;
    rows += usedRows(windows);
  }
  return packed;
}

/** A window, with the place of its first used result among those of a whole batch. */
export type Placed = Window & { row: number };

/** A batch's windows in the order that needs the least padding. */
export function longestFirst(plans: readonly Pick<Plan, 'windows'>[]): Placed[] {
  const placed: Placed[] = [];
  let row = 0;
  for (const window of plans.flatMap(({ windows }) => windows)) {
    placed.push({ ...window, row });
    row += window.to - window.from;
  }
  return placed.sort((a, b) => b.ids.length - a.ids.length);
}

export function usedRows(windows: readonly Window[]): number {
  return windows.reduce((sum, { from, to }) => sum + to - from, 0);
}

/** Cuts a list into runs whose cost stays within the budget. An item past the budget runs alone. */
export function inGroups<T>(items: readonly T[], budget: number, cost: (item: T) => number): T[][] {
  const groups: T[][] = [];
  let spent = 0;
  for (const item of items) {
    if (groups.length === 0 || spent + cost(item) > budget) {
      groups.push([]);
      spent = 0;
    }
    groups[groups.length - 1].push(item);
    spent += cost(item);
  }
  return groups;
}
