// Starts the longest test files first, so that no core waits for one of them at the end.
import { BaseSequencer } from 'vitest/node';

// In a fresh clone, Vitest has no durations, and goes by the size of the file.
const LONGEST = [
  'docs/examples',
  'package/install',
  'detector/training/corpus',
  'package/anywhere',
  'moderation/playground/page',
  'moderation/queue/queue',
  'detector/training/training',
  'docs/api',
  'storage/huggingface/export',
  'research/experiments/grid',
  'storage/huggingface/onnx',
  'steps/encoders/transformer/agreement',
];

function rank({ moduleId }) {
  const index = LONGEST.findIndex((name) => moduleId.endsWith(`/test/${name}.test.ts`));
  return index < 0 ? LONGEST.length : index;
}

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
