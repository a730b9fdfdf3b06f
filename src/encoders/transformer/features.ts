// Turns a batch of planned texts into word vectors, and their gradient into the weights', in bounded memory.
import { type Random, seededRandom } from '../../kernels/random.js';
import { pool, unpool } from '../../preprocess/subwords/pooling.js';
import { inGroups, type Plan, packRanges, usedRows, type Window } from '../../preprocess/subwords/windows.js';
import { hiddenStates, type Network } from './network.js';
import { type Multiply, passBack, type Rows, type Run } from './tape.js';

/** Subwords that run together in prediction. More would be no quicker. */
const GROUP_SUBWORDS = 1024;
/** Floats that a backward pass may hold: 1.5 GiB. Windows past it are run again when their gradient is known. */
const TAPE_FLOATS = 1.5 * 2 ** 28;

export interface FeatureOptions {
  /** How many of the last hidden states are joined. */
  layers: number;
  multiply: Multiply;
  /** Given in training, for dropout. */
  random?: Random;
  tapeFloats?: number;
}

export interface Features {
  /** [words, layers * width] */
  data: Float32Array;
  /** In training, adds the weights' gradients, given that of `data`. Call it once. */
  backward(gradient: Float32Array): void;
}

/** About how many floats the tape holds for a window. */
function tapeCost({ architecture, layers }: Network, length: number): number {
  const { width, innerWidth, heads, relative } = architecture;
  const trained = layers.filter(({ query }) => query.weight.trainable).length;
  return trained * length * (12 * width + 2 * innerWidth + heads * length * 1.25) * (relative ? 2 : 1);
}

export function wordFeatures(network: Network, plans: readonly Plan[], options: FeatureOptions): Features {
  const { layers, multiply, random, tapeFloats = TAPE_FLOATS } = options;
  const { width } = network.architecture;
  const windows = plans.flatMap((plan) => plan.windows);
  const groups = random
    ? inGroups(windows, tapeFloats, ({ ids }) => tapeCost(network, ids.length))
    : inGroups(windows, GROUP_SUBWORDS, ({ ids }) => ids.length);
  const seeds = groups.map(() => random && Math.floor(random() * 2 ** 32));
  const runGroup = (index: number, recording: boolean): { states: Rows[]; tape: (() => void)[] } => {
    const tape: (() => void)[] = [];
    const seed = seeds[index];
    const run: Run = {
      multiply,
      lengths: groups[index].map(({ ids }) => ids.length),
      tape: recording ? tape : undefined,
      random: seed === undefined ? undefined : seededRandom(seed),
    };
    return { states: hiddenStates(network, groups[index], layers, run), tape };
  };
  /** Visits each used subword of a group in one state: its place in that state, and in the joined rows. */
  const eachUsed = (
    group: Window[],
    firstRow: number,
    layer: number,
    visit: (inState: number, inRows: number) => void,
  ): void => {
    let [start, row] = [0, firstRow];
    for (const { ids, from, to } of group) {
      for (let at = start + from; at < start + to; at++) visit(at * width, (row++ * layers + layer) * width);
      start += ids.length;
    }
  };

  const total = usedRows(windows);
  const rows = new Float32Array(total * layers * width);
  let kept: ReturnType<typeof runGroup> | undefined;
  let done = 0;
  groups.forEach((group, index) => {
    kept = runGroup(index, random !== undefined && index === groups.length - 1);
    kept.states.forEach(({ data }, layer) => {
      eachUsed(group, done, layer, (inState, inRows) => rows.set(data.subarray(inState, inState + width), inRows));
    });
    done += usedRows(group);
  });
  const ranges = packRanges(plans);

  const backward = (gradient: Float32Array): void => {
    const byRow = unpool(gradient, layers * width, ranges, total);
    for (let index = groups.length - 1; index >= 0; index--) {
      const { states, tape } = kept ?? runGroup(index, true);
      kept = undefined;
      done -= usedRows(groups[index]);
      states.forEach((state, layer) => {
        const byState = new Float32Array(state.data.length);
        eachUsed(groups[index], done, layer, (inState, inRows) =>
          byState.set(byRow.subarray(inRows, inRows + width), inState),
        );
        passBack(state, byState);
      });
      while (tape.length > 0) tape.pop()?.();
    }
  };
  return { data: pool(rows, layers * width, ranges), backward };
}
