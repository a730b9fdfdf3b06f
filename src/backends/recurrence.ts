// The LSTM recurrence on the kernels, a time step at a time. It is slower than the fused loop on a CPU, but on a GPU it
// neither waits nor copies.
import type { Kernels, Matrix } from './kernels.js';
import type { Operation } from './tape.js';

/** The tokens by time step. Within a step the longest sequences come first, so those that go on are its first rows. */
function byTime(lengths: readonly number[], reverse: boolean): { order: Int32Array; steps: number[][] } {
  let end = 0;
  const sequences = lengths.map((length) => {
    end += length;
    return { length, entry: reverse ? end - 1 : end - length };
  });
  sequences.sort((a, b) => b.length - a.length);
  const order = new Int32Array(end);
  const steps: number[][] = [];
  for (let time = 0, at = 0; at < end; time++) {
    const first = at;
    for (const { length, entry } of sequences) {
      if (length <= time) break;
      order[at++] = reverse ? entry - time : entry + time;
    }
    steps.push([first, at - first]);
  }
  return { order, steps };
}

/** projections: [tokens, 4 x hidden]; weights: [hidden, 4 x hidden]. The gates are input, forget, update, output. */
export function recurOnKernels(
  k: Kernels,
  projections: Matrix,
  weights: Matrix,
  lengths: readonly number[],
  reverse: boolean,
): Operation {
  const { rows: tokens } = projections;
  const hidden = weights.rows;
  const { order, steps } = byTime(lengths, reverse);
  const at = (x: Matrix, time: number): Matrix => k.slice(x, 0, steps[time][0], steps[time][1]);
  const quarters = (x: Matrix): Matrix[] => [0, 1, 2, 3].map((gate) => k.slice(x, 1, gate * hidden, hidden));
  const tanh = (x: Matrix): Matrix => k.add(k.multiply(k.map(k.multiply(x, 2), 'logistic'), 2), -1);
  const oneLess = (x: Matrix): Matrix => k.add(k.multiply(x, -1), 1);
  /** Works a step out, and frees all but what it returns. */
  const step = (work: () => Matrix[]): Matrix[] => {
    let kept: Matrix[] = [];
    k.tidy(() => {
      kept = work();
      return kept;
    });
    return kept;
  };
  /** The first rows of x, with zeros below where it has too few. */
  const fitted = (x: Matrix | undefined, rows: number): Matrix => {
    if (x && x.rows >= rows) return x.rows === rows ? x : k.slice(x, 0, 0, rows);
    const zeros = k.load(rows - (x?.rows ?? 0), hidden, (target) => target.fill(0));
    return x ? k.concat([x, zeros], 0) : zeros;
  };

  const inputs = k.gather(projections, order);
  const trace: Matrix[][] = [];
  for (const [time, [, rows]] of steps.entries()) {
    trace.push(
      step(() => {
        const [state, cell] = [0, 1].map((part) => fitted(trace[time - 1]?.[part], rows));
        const sums = k.add(at(inputs, time), k.product(state, weights, {}));
        const [input, forget, , output] = quarters(k.map(sums, 'logistic'));
        const next = k.add(k.multiply(forget, cell), k.multiply(input, tanh(k.slice(sums, 1, 2 * hidden, hidden))));
        return [k.multiply(output, tanh(next)), next, sums, state, cell];
      }),
    );
  }
  const [states, cells, sums, earlierStates, earlierCells] = trace[0].map((_, part) =>
    k.concat(
      trace.map((parts) => parts[part]),
      0,
    ),
  );

  function backward(dy: Matrix): Matrix[] {
    const [input, forget, , output] = quarters(k.map(sums, 'logistic'));
    const [update, squashed] = [tanh(k.slice(sums, 1, 2 * hidden, hidden)), tanh(cells)];
    const slope = (gate: Matrix): Matrix => k.multiply(gate, oneLess(gate));
    // How the cell, and for the last gate the state, moves with each gate's sum; and how the state moves with the cell.
    const bySums = k.concat(
      [
        k.multiply(update, slope(input)),
        k.multiply(earlierCells, slope(forget)),
        k.multiply(input, oneLess(k.multiply(update, update))),
        k.multiply(squashed, slope(output)),
      ],
      1,
    );
    const through = k.multiply(output, oneLess(k.multiply(squashed, squashed)));
    const byStates = k.gather(dy, order);
    const deltas: Matrix[] = [];
    let carried: Matrix[] = [];
    for (let time = steps.length - 1; time >= 0; time--) {
      [deltas[time], ...carried] = step(() => {
        const byState = k.add(at(byStates, time), fitted(carried[0], steps[time][1]));
        const byCell = k.add(k.multiply(byState, at(through, time)), fitted(carried[1], steps[time][1]));
        const delta = k.multiply(k.concat([byCell, byCell, byCell, byState], 1), at(bySums, time));
        return [delta, k.product(delta, weights, { transposeB: true }), k.multiply(byCell, at(forget, time))];
      });
    }
    const all = k.concat(deltas, 0);
    return [k.scatter(all, order, tokens), k.product(earlierStates, all, { transposeA: true })];
  }

  return {
    value: k.scatter(states, order, tokens),
    saved: [weights, cells, sums, earlierStates, earlierCells],
    backward,
  };
}
