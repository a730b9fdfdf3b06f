// The fused LSTM recurrence. The caller does the large products, by the input weights and for the weights' gradients.
import { binary } from './lstm.generated.js';
import { plainBackward, plainForward } from './lstm-plain.js';
import { checkSize } from './scores.js';
import { layOut, lazyKernel, padded } from './wasm.js';

/** One direction of an LSTM, from a zero state, over sequences whose tokens are packed one after another. */
export interface Recurrence {
  /** [hidden, 4 * hidden], with the gates in PyTorch's order: input, forget, update, output. */
  weights: Float32Array;
  hidden: number;
  lengths: readonly number[];
  /** Reads each sequence from its end. Rows stay in text order. */
  reverse: boolean;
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

type Pass = 'forward' | 'backward';

const kernel = /* @__PURE__ */ lazyKernel<Pass>(binary);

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

/** Runs a kernel on the gates and, if given, the cells and the outputs' gradients. Returns views of those three. */
function run(
  pass: Pass,
  recurrence: Recurrence,
  schedule: number[][],
  arrays: Float32Array[],
): Float32Array[] | undefined {
  const { weights, hidden, reverse } = recurrence;
  const batch = schedule.length;
  if (hidden < 4 || batch === 0) return undefined;
  const sizes = [1, 1 / 4, 1 / 4].map((share) => share * arrays[0].length);
  const work = 16 * batch * padded(hidden);
  const at = layOut(
    8 * batch,
    weights.byteLength,
    16 * hidden * padded(hidden),
    ...sizes.map((size) => 4 * size),
    work,
    work,
  );
  const instance = kernel(at.pop() as number);
  if (!instance) return undefined;
  const { exports, f32 } = instance;
  new Int32Array(f32.buffer, at[0]).set(schedule.flat());
  f32.set(weights, at[1] / 4);
  const views = sizes.map((size, index) => new Float32Array(f32.buffer, at[3 + index], size));
  for (const [index, array] of arrays.entries()) views[index].set(array);
  exports[pass](hidden, batch, reverse ? -1 : 1, ...at);
  return views;
}

/**
 * projections: [tokens, 4 * hidden], the inputs times their weights, plus the bias.
 * O(tokens × hidden²) time and O(tokens × hidden) memory. A sequence's result does not depend on its batch.
 */
export function lstmForward(recurrence: Recurrence, projections: Float32Array): LstmTrace {
  const schedule = scheduleOf(recurrence, projections);
  const views = run('forward', recurrence, schedule, [projections]);
  if (!views) return plainForward(recurrence, schedule, projections);
  const [gates, cells, outputs] = views.map((view) => view.slice());
  return { outputs, gates, cells };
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
  const views = run('backward', recurrence, schedule, [gates, cells, outputGradients]);
  return { gateGradients: views?.[0].slice() ?? plainBackward(recurrence, schedule, trace, outputGradients), previous };
}
