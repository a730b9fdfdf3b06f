// Turns a batch of planned texts into word vectors, and their gradient into the weights', in bounded memory.
import * as tf from '@tensorflow/tfjs';
import { floats } from '../../../backends/tfjs-ops.js';
import { type Random, seededRandom } from '../../../kernels/random.js';
import { pool, unpool } from '../../../preprocess/subwords/pooling.js';
import {
  inGroups,
  longestFirst,
  type Placed,
  type Plan,
  packRanges,
  usedRows,
} from '../../../preprocess/subwords/windows.js';
import { hiddenStates } from './forward.js';
import type { Network } from './network.js';
import { hold, type Node, passBack, untaped } from './tape.js';

/** Subwords that run together in prediction. More would be no quicker. */
const GROUP_SUBWORDS = 1024;
/** Floats that a backward pass may hold: 1.5 GiB. Windows past it are run again when their gradient is known. */
const TAPE_FLOATS = 1.5 * 2 ** 28;

export interface FeatureOptions {
  /** How many of the last hidden states are joined. */
  layers: number;
  /** Given in training, for dropout. */
  random?: Random;
  tapeFloats?: number;
}

export interface Features {
  /** [words, layers * width] */
  data: Float32Array;
  /** In training, adds the weights' gradients, given that of `data`. Call it once, within the same pass. */
  backward(gradient: Float32Array): void;
}

interface Recording {
  states: Node[];
  tape: (() => void)[];
}

/** About how many floats the tape holds for a window. */
function tapeCost({ architecture, layers }: Network, length: number): number {
  const { width, innerWidth, heads, relative } = architecture;
  const trained = layers.filter(({ query }) => query.weight.trainable).length;
  return trained * length * (18 * width + 3 * innerWidth + 4 * heads * length) * (relative ? 2 : 1);
}

export function wordFeatures(network: Network, plans: readonly Plan[], options: FeatureOptions): Features {
  const { layers, random, tapeFloats = TAPE_FLOATS } = options;
  const width = layers * network.architecture.width;
  const windows = longestFirst(plans);
  const groups = random
    ? inGroups(windows, tapeFloats, ({ ids }) => tapeCost(network, ids.length))
    : inGroups(windows, GROUP_SUBWORDS, ({ ids }) => ids.length);
  const seeds = groups.map(() => random && Math.floor(random() * 2 ** 32));
  const runGroup = (index: number, tape?: Recording['tape']): Node[] => {
    const seed = seeds[index];
    const run = { tape, random: seed === undefined ? undefined : seededRandom(seed) };
    return untaped(() => hiddenStates(network, groups[index], layers, run));
  };
  const recordGroup = (index: number): Recording => {
    const tape: Recording['tape'] = [];
    return { tape, states: runGroup(index, tape) };
  };
  /** Visits each window's used values: as a view of the group's, and of the whole batch's. */
  const eachUsed = (
    group: Placed[],
    own: Float32Array,
    all: Float32Array,
    visit: (own: Float32Array, all: Float32Array) => void,
  ): void => {
    let start = 0;
    for (const { ids, from, to, row } of group) {
      visit(
        own.subarray((start + from) * width, (start + to) * width),
        all.subarray(row * width, (row + to - from) * width),
      );
      start += ids.length;
    }
  };

  const total = usedRows(windows);
  const rows = new Float32Array(total * width);
  const last = groups.length - 1;
  let kept: Recording | undefined;
  let release: (() => void) | undefined;
  groups.forEach((group, index) => {
    if (random && index === last) {
      release = hold(() => {
        kept = recordGroup(index);
      });
    }
    tf.tidy(() => {
      const states = (kept?.states ?? runGroup(index)).map(({ value }) => value);
      eachUsed(group, floats(untaped(() => tf.concat(states, 1))), rows, (own, all) => all.set(own));
    });
  });
  const ranges = packRanges(plans);

  const backward = (gradient: Float32Array): void => {
    const byRow = unpool(gradient, width, ranges, total);
    for (let index = last; index >= 0; index--) {
      tf.tidy(() => {
        const { states, tape } = kept && index === last ? kept : recordGroup(index);
        const byStates = new Float32Array(states[0].value.size * layers);
        eachUsed(groups[index], byStates, byRow, (own, all) => own.set(all));
        const parts = tf.split(tf.tensor(byStates, [byStates.length / width, width]), layers, 1);
        for (const [layer, state] of states.entries()) passBack(state, parts[layer]);
        while (tape.length > 0) tape.pop()?.();
      });
    }
    release?.();
  };
  return { data: pool(rows, width, ranges), backward };
}
