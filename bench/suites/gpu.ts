// A fine-tuning step of BERT-base on a GPU, against the node back end on the same machine.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { bestBackend, loadBackend } from '../../src/backends/load.js';
import { hasPeer } from '../../src/common/peers.js';
import { batchOf, fineTuner } from '../fine-tuning.js';
import { assertClose, compare, skip } from '../harness.js';

const stepOn = async (name: 'node' | 'node-gpu' | 'webgpu') =>
  (await fineTuner('google-bert/bert-base-cased', await loadBackend(name), batchOf(128, 16))).step;

async function againstNode(): Promise<void> {
  const best = await bestBackend();
  const gpu = best === 'node-gpu' || best === 'webgpu' ? best : undefined;
  const title = { work: `BERT-base fine-tuning step, 16 x 128, ${gpu ?? 'GPU'}`, peer: 'node', goal: 20 };
  if (!gpu) return skip(title, 'needs a GPU, with tfjs-node-gpu or the webgpu peers; a software renderer is not timed');
  if (!hasPeer('@tensorflow/tfjs-node')) return skip(title, 'needs test/native/install.sh');
  // node and node-gpu cannot share a process, so the peer has one of its own.
  const peer = fork(new URL(import.meta.url), ['--peer']);
  const theirs = async (): Promise<number[][]> => {
    peer.send('step');
    return (await once(peer, 'message'))[0];
  };
  await once(peer, 'message');
  const agree = (ours: Float32Array[], others: number[][]): void => assertClose(ours, others, 1e-2);
  await compare({ ...title, rounds: 5, ours: await stepOn(gpu), theirs, agree }).finally(() => peer.kill());
}

if (process.argv.includes('--peer')) {
  const step = await stepOn('node');
  process.on('message', async () => process.send?.((await step()).map((logits) => [...logits])));
  process.send?.('ready');
} else await againstNode();
