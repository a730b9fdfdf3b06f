// A fine-tuning step of MiniLM-L6, against PyTorch on as many threads, and on two threads against one.
import { availableParallelism } from 'node:os';
import { loadBackend } from '../../src/backends/load.js';
import { hasPeer } from '../../src/common/peers.js';
import type { Plan } from '../../src/preprocess/subwords/windows.js';
import { batchOf, fineTuner } from '../fine-tuning.js';
import { assertClose, compare, skip } from '../harness.js';

const MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
const WORK = 'MiniLM-L6 fine-tuning step, 8 x 50';
const examples = batchOf(50);

for (const [backend, goal, threads] of [
  ['node', 0.9, availableParallelism()],
  ['plain', 0.6, 1],
] as const) {
  const title = { work: `${WORK}, ${backend}`, peer: `PyTorch, ${threads} thread(s)`, goal };
  if (backend === 'node' && !hasPeer('@tensorflow/tfjs-node')) {
    skip(title, 'needs test/native/install.sh');
    continue;
  }
  const { network, ready, step } = await fineTuner(MODEL, await loadBackend(backend), examples);
  const ids = ready.map(({ prepared }) => [...(prepared[0] as Plan).windows[0].ids]);
  const tags = ids.map((row) => row.map((_, at) => (at % (row.length - 1) === 0 ? -100 : Number(at === 1))));
  const [weight, bias] = network.parameters.slice(-2).map(({ data }) => data.slice());
  await compare({
    ...title,
    rounds: backend === 'node' ? 15 : 5,
    ours: step,
    theirs: { python: 'transformer.step', input: { model: MODEL, ids, tags, weight, bias }, threads },
    agree: (ours, theirs: number[][][]) => assertClose(ours, theirs, 1e-4),
  });
}

const stepOn = async (threads: number) =>
  (await fineTuner(MODEL, await loadBackend('plain', { threads }), examples)).step;
await compare({
  work: `${WORK}, plain on two threads`,
  peer: 'one thread',
  goal: 1.6,
  rounds: 7,
  ours: await stepOn(2),
  theirs: await stepOn(1),
  agree: (ours, theirs) => assertClose(ours, theirs, 0),
});
