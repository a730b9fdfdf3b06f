// Lets a text leave a transformer after an earlier layer, where that has settled it.
import { gather, mean } from '../../../backends/ops.js';
import type { Node, Tape } from '../../../backends/tape.js';
import type { Plan, Window } from '../../../preprocess/subwords/windows.js';
import { hiddenStates } from './forward.js';
import type { Network } from './network.js';

/** `leaves` is given the earlier hidden state of its whole group, and its own first row there. */
type Leaving = Window & { leaves?(state: Node, first: number): boolean };

const rowsFrom = (first: number, count: number): number[] => Array.from({ length: count }, (_, i) => first + i);

/** The rows that each word is made of, word after word, and how many each has. */
export function pooledRows(ranges: Int32Array): [rows: number[], sizes: number[]] {
  const sizes = Array.from({ length: ranges.length / 2 }, (_, word) => ranges[2 * word + 1] - ranges[2 * word]);
  return [sizes.flatMap((size, word) => rowsFrom(ranges[2 * word], size)), sizes];
}

/** A plan whose text may leave, if it has one window. `settled` is given its words' vectors at the earlier depth. */
export function withExit({ windows, ranges }: Plan, settled: (words: Node) => boolean): Plan {
  const [rows, sizes] = pooledRows(ranges);
  const leaves = (state: Node, first: number): boolean => {
    const own = rows.map((row) => first + windows[0].from + row);
    return settled(mean(gather(state, own), sizes));
  };
  return { windows: windows.length > 1 ? windows : [{ ...windows[0], leaves } as Leaving], ranges };
}

export const mayLeave = (windows: readonly Leaving[]): boolean => windows.some(({ leaves }) => leaves);

/** `hiddenStates` at two depths, for prediction. At the later one, a window that has left has zeros. */
export function statesWithExit(
  tape: Tape,
  network: Network,
  windows: readonly Leaving[],
  [early, late]: readonly number[],
): Node[] {
  const [state] = hiddenStates(tape, network, windows, [early]);
  const rows: number[] = [];
  const staying: Window[] = [];
  let first = 0;
  for (const window of windows) {
    if (!window.leaves?.(state, first)) {
      staying.push(window);
      rows.push(...rowsFrom(first, window.ids.length));
    }
    first += window.ids.length;
  }
  const back = new Int32Array(state.rows).fill(-1);
  for (const [at, row] of rows.entries()) back[row] = at;
  const from = { depth: early, state: gather(state, rows) };
  const [last] = staying.length > 0 ? hiddenStates(tape, network, staying, [late], undefined, from) : [state];
  return [state, gather(last, back)];
}
