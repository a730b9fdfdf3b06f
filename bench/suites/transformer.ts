// A fine-tuning step of MiniLM-L6, with dropout, clipping and AdamW, against PyTorch on as many threads.
import { availableParallelism } from 'node:os';
import { hasPeer } from '../../src/common/peers.js';
import { tokenize } from '../../src/index.js';
import { seededRandom } from '../../src/kernels/random.js';
import { Optimizer } from '../../src/pipeline/training/optimizer.js';
import { parseSettings } from '../../src/pipeline/training/settings.js';
import type { Plan } from '../../src/preprocess/subwords/windows.js';
import type { TagScores } from '../../src/steps/heads/viterbi.js';
import { batchOf, tagger } from '../fine-tuning.js';
import { assertClose, compare, skip } from '../harness.js';

const MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
const examples = batchOf(50);

for (const [backend, goal, threads] of [
  ['node', 1 / 2, availableParallelism()],
  ['wasm', 1 / 8, 1],
  ['plain', 0.6, 1],
] as const) {
  const title = { work: `MiniLM-L6 fine-tuning step, 8 x 50, ${backend}`, peer: `PyTorch, ${threads} thread(s)`, goal };
  if (backend === 'node' && !hasPeer('@tensorflow/tfjs-node')) {
    skip(title, 'needs test/native/install.sh');
    continue;
  }
  const model = await tagger(MODEL, backend);
  // This reads the weights, and changes none.
  await model.train(examples.slice(0, 1), { epochs: 1, learningRate: 0 });
  const { network } = model;
  const ready = await network.prepare(examples.map(({ text }) => ({ text, tokens: tokenize(text) })));
  const batch = ready.map((one, i) => ({
    ...one,
    targets: [{ target: network.heads[0].target(one.document, [{ spans: examples[i].spans, weight: 1 }]) }],
  }));
  const logits = (network.outputs(ready) as TagScores[]).map(({ emissions }) => emissions.data);
  const optimizer = new Optimizer(
    network.parameters,
    parseSettings('bench', { optimizer: 'adamw', learningRate: 5e-5 }),
  );
  const ids = ready.map(({ prepared }) => [...(prepared[0] as Plan).windows[0].ids]);
  const tags = ids.map((row) => row.map((_, at) => (at % (row.length - 1) === 0 ? -100 : Number(at === 1))));
  const [weight, bias] = network.parameters.slice(-2).map(({ data }) => data);
  let step = 0;
  await compare({
    ...title,
    rounds: 5,
    async ours() {
      network.learn(batch, seededRandom(++step));
      optimizer.update(step, batch.length, 1);
      return logits;
    },
    theirs: { python: 'transformer.step', input: { model: MODEL, ids, tags, weight, bias }, threads },
    agree: (ours, theirs: number[][][]) => assertClose(ours, theirs, 1e-4),
  });
}
