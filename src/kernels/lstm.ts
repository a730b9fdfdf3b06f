// The fused LSTM recurrence. The caller does the large products, by the input weights and for the weights' gradients.
import type { Block } from './heap.js';
import { plainBackward, plainForward } from './lstm-plain.js';
import { type Call, type MatrixHeap, matrixHeap } from './matrix-heap.js';
import { checkSize } from './scores.js';
import { padded } from './wasm.js';

/** One direction of an LSTM, from a zero state, over sequences whose tokens are packed one after another. */
export interface Recurrence {
  /** [hidden, 4 * hidden], with the gates in PyTorch's order: input, forget, update, output. */
  weights: Float32Array;
  hidden: number;
  lengths: readonly number[];
  /** Reads each sequence from its end. Rows stay in text order. */
  reverse: boolean;
  /** A heap with threads, among which the sequences are shared. */
  heap?: MatrixHeap;
}

export interface LstmTrace {
  /** [tokens, hidden] */
  outputs: Float32Array;
  /** [tokens, 4 * hidden] */
  gates: Float32Array;
  /** [tokens, hidden] */
  cells: Float32Array;
}

export interface LstmGradients {
  /** [tokens, 4 * hidden]: the gradient of the projections. */
  gateGradients: Float32Array;
  /** [tokens, hidden]: the state that each token was given. Its transpose times `gateGradients` is the weights' gradient. */
  previous: Float32Array;
}

/** Each sequence's length and the token that it is entered at, longest first. Checks the sizes on the way. */
function scheduleOf({ weights, hidden, lengths, reverse }: Recurrence, gates: Float32Array): [number, number][] {
  let tokens = 0;
  const schedule = lengths.map((length): [number, number] => {
    tokens += length;
    return [length, reverse ? tokens - 1 : tokens - length];
  });
  checkSize('lstm: weights', weights, hidden, 4 * hidden);
  checkSize('lstm: projections', gates, tokens, 4 * hidden);
  return schedule.sort((a, b) => b[0] - a[0]);
}

/** Runs a kernel on the gates and, if given, the cells and the outputs' gradients. Returns the first `wanted` of those. */
function run(
  kernel: 'lstmForward' | 'lstmBackward',
  { weights, hidden, reverse, heap = matrixHeap() }: Recurrence,
  schedule: number[][],
  arrays: Float32Array[],
  wanted: number,
): Float32Array[] | undefined {
  const blocks: Block[] = [];
  const allocate = (size: number): Block => blocks[blocks.push(heap.allocate(size)) - 1];
  try {
    if (hidden < 4 || schedule.length === 0) return undefined;
    const { length } = arrays[0];
    const [given, packed] = [allocate(weights.length), allocate(4 * hidden * padded(hidden))];
    if (!heap.holds(blocks)) return undefined;
    const values = [length, length / 4, length / 4].map(allocate);
    const { length: shares } = heap.shares(schedule.length, (length * hidden) / schedule.length, true);
    const calls = Array.from({ length: shares }, (_, share): Call => {
      const own = schedule.filter((_, i) => i % shares === share);
      const [list, ...work] = [2, 4 * padded(hidden), 4 * padded(hidden)].map((size) => allocate(size * own.length));
      const { buffer, byteOffset } = heap.view(list);
      new Int32Array(buffer, byteOffset, list.size).set(own.flat());
      return [[list, packed, ...values, ...work], hidden, own.length, reverse ? -1 : 1];
    });
    if (!heap.holds(blocks)) return undefined;
    heap.view(given).set(weights);
    for (const [index, array] of arrays.entries()) heap.view(values[index]).set(array);
    if (kernel === 'lstmForward') heap.pack(packed, given, hidden, 4 * hidden, false);
    else heap.pack(packed, given, 4 * hidden, hidden, true);
    heap.callAll(kernel, calls);
    return values.slice(0, wanted).map((block) => heap.view(block).slice());
  } finally {
    for (const block of blocks) heap.free(block);
  }
}

/**
 * projections: [tokens, 4 * hidden], the inputs times their weights, plus the bias.
 * O(tokens × hidden²) time and O(tokens × hidden) memory. A sequence's result does not depend on its batch.
 */
export function lstmForward(recurrence: Recurrence, projections: Float32Array): LstmTrace {
  const schedule = scheduleOf(recurrence, projections);
  const [gates, cells, outputs] = run('lstmForward', recurrence, schedule, [projections], 3) ?? [];
  return gates ? { outputs, gates, cells } : plainForward(recurrence, schedule, projections);
}

/** outputGradients: [tokens, hidden]. The trace is left as it was. */
export function lstmBackward(recurrence: Recurrence, trace: LstmTrace, outputGradients: Float32Array): LstmGradients {
  const { hidden, reverse } = recurrence;
  const { outputs, gates, cells } = trace;
  const schedule = scheduleOf(recurrence, gates);
  checkSize('lstm: the gradient of the outputs', outputGradients, outputs.length / hidden, hidden);
  const previous = new Float32Array(outputs.length);
  if (outputs.length > 0)
    previous.set(reverse ? outputs.subarray(hidden) : outputs.subarray(0, -hidden), reverse ? 0 : hidden);
  for (const [length, entry] of schedule) if (length > 0) previous.fill(0, entry * hidden, (entry + 1) * hidden);
  const [deltas] = run('lstmBackward', recurrence, schedule, [gates, cells, outputGradients], 1) ?? [];
  return { gateGradients: deltas ?? plainBackward(recurrence, schedule, trace, outputGradients), previous };
}
