// Turns a batch of planned texts into word vectors, in bounded memory.
import { concat, gather, mean } from '../../../backends/ops.js';
import type { Node, Tape } from '../../../backends/tape.js';
import { type Random, seededRandom } from '../../../kernels/random.js';
import { inGroups, longestFirst, type Plan, packRanges, usedRows } from '../../../preprocess/subwords/windows.js';
import { mayLeave, pooledRows, statesWithExit } from './early-exit.js';
import { hiddenStates } from './forward.js';
import type { Network } from './network.js';

/** Subwords that run together in prediction. More would be no quicker. */
const GROUP_SUBWORDS = 512;
/** Floats that a backward pass may hold: 1.5 GiB. Windows past it are run again when their gradient is known. */
const TAPE_FLOATS = 1.5 * 2 ** 28;

export interface FeatureOptions {
  /** How many of the last hidden states are joined, or which. */
  layers: number | readonly number[];
  /** Given in training, for dropout. */
  random?: Random;
  tapeFloats?: number;
}

/** About how many floats the tape holds for a window. */
function tapeCost({ architecture, layers }: Network, length: number): number {
  const { width, innerWidth, heads, relative, rotary, gated } = architecture;
  const trained = layers.filter(({ attended }) => attended.weight.trainable).length;
  return (
    trained *
    length *
    ((rotary ? 31 : 20) * width + (gated ? 7 : 3) * innerWidth + 6 * heads * length) *
    (relative ? 2 : 1)
  );
}

/** The same for a batch, of which only a part is on the tape at a time. */
export function heldFloats(network: Network, plans: readonly Plan[]): number {
  const costs = longestFirst(plans).map(({ ids }) => tapeCost(network, ids.length));
  return Math.min(
    costs.reduce((a, b) => a + b, 0),
    Math.max(TAPE_FLOATS, costs[0] ?? 0),
  );
}

/** Returns [words, layers x width]. */
export function wordFeatures(tape: Tape, network: Network, plans: readonly Plan[], options: FeatureOptions): Node {
  const { layers, random, tapeFloats = TAPE_FLOATS } = options;
  const windows = longestFirst(plans);
  const groups = random
    ? inGroups(windows, tapeFloats, ({ ids }) => tapeCost(network, ids.length))
    : inGroups(windows, GROUP_SUBWORDS, ({ ids }) => ids.length);
  // The subwords that words are made of, word after word. Only their vectors are kept.
  const [wanted, sizes] = pooledRows(packRanges(plans));
  const places = new Int32Array(usedRows(windows)).fill(-1);
  for (const row of wanted) places[row] = 0;

  let kept = 0;
  const parts = groups.flatMap((group, index) => {
    const picks: number[] = [];
    let start = 0;
    for (const { ids, from, to, row } of group) {
      for (let at = 0; at < to - from; at++) {
        if (places[row + at] < 0) continue;
        places[row + at] = kept++;
        picks.push(start + from + at);
      }
      start += ids.length;
    }
    if (picks.length === 0) return [];
    const seed = random && Math.floor(random() * 2 ** 32);
    const run = (): Node => {
      // Only our own kernels are sure to score a word here as the head will later, and can be read at no cost.
      const exits = tape.kernels.attention && typeof layers !== 'number' && mayLeave(group);
      const states = exits
        ? statesWithExit(tape, network, group, layers)
        : hiddenStates(tape, network, group, layers, seed === undefined ? undefined : seededRandom(seed));
      return concat(states.map((state) => gather(state, picks)));
    };
    return random && index < groups.length - 1 ? tape.rerun(run) : tape.scope(run);
  });
  const order = wanted.map((row) => places[row]);
  return mean(gather(concat(parts, 0), order), sizes);
}
