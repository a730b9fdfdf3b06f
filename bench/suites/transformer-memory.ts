// The peak memory of a process that fine-tunes BERT-base at batch 8 with AdamW, scores it and takes checkpoints.
import { loadBackend } from '../../src/backends/load.js';
import { hasPeer } from '../../src/common/peers.js';
import type { TrainingEvent } from '../../src/index.js';
import { batchOf, tagger } from '../fine-tuning.js';
import { report, Unavailable } from '../harness.js';
import { markdown } from '../report.js';

if (!hasPeer('@tensorflow/tfjs-node')) throw new Unavailable('needs test/native/install.sh');

// This length just fills the memory that a backward pass may hold. Longer texts are run in parts.
const SUBWORDS = 140;
const examples = batchOf(SUBWORDS);
const model = await tagger('google-bert/bert-base-cased', await loadBackend('node'));
let estimate = 0;
const onProgress = (event: TrainingEvent): void => {
  if (event.type === 'start') estimate = event.memory.total;
};
const checkpoints = { read: async () => undefined, write: async () => {} };
await model.train(examples, {
  onProgress,
  checkpoints,
  dev: examples.slice(0, 1),
  epochs: 2,
  batchSize: 8,
  optimizer: 'adamw',
});
model.save();
const peak = ((process.resourceUsage().maxRSS * 1024) / 1e9).toFixed(1);
report({
  table: markdown(
    ['Work', 'Peak resident GB', 'Estimate, GB', 'Goal'],
    [[`BERT-base fine-tuning, 8 x ${SUBWORDS}, node`, peak, (estimate / 1e9).toFixed(1), 'under 8']],
  ),
});
