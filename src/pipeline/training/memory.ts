// Works out how much memory a training run will need, before it starts.
import type { Lesson, Network } from '../network.js';
import type { MemoryNeed } from './events.js';
import { RULES } from './rules.js';
import type { Settings } from './settings.js';

const bytesOf = (parameters: readonly { size: number }[]): number =>
  4 * parameters.reduce((sum, { size }) => sum + size, 0);

export function memoryNeed(
  network: Network,
  items: readonly Lesson[],
  { optimizer, batchSize }: Settings,
  keeps: { best: boolean; checkpoints: boolean },
): MemoryNeed {
  const { parameters, backend } = network;
  const [weights, gradients] = [bytesOf(parameters), bytesOf(parameters.filter(({ trainable }) => trainable))];
  const state = RULES[optimizer].slots * gradients;
  const longest = items.toSorted((a, b) => b.document.tokens.length - a.document.tokens.length).slice(0, batchSize);
  const batch = 4 * network.heldFloats(longest);
  const best = keeps.best ? gradients : 0;
  const prepared = items.flatMap((item) => item.prepared).filter((values) => ArrayBuffer.isView(values));
  // A device's arrays have twins in ordinary memory, and a checkpoint is made whole before it is written.
  const twins = /\b(plain|cpu|wasm)$/.test(backend.name) ? 0 : weights + (keeps.checkpoints ? state : 0);
  const checkpoint = keeps.checkpoints ? weights + state + best : 0;
  const copies = prepared.reduce((sum, { byteLength }) => sum + byteLength, twins + best + checkpoint);
  return { total: weights + gradients + state + batch + copies, weights, gradients, optimizer: state, batch, copies };
}
