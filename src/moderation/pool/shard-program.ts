// The program of the threads that answer shards. The build keeps it as a file of its own.
import { ToxspanError } from '../../common/errors.js';
import { detectorOf } from '../../detector/running.js';
import type { Predictor } from '../../pipeline/model.js';
import { openSystem, type SystemChoice } from '../../storage/open.js';
import type { SharedDetector } from './files.js';
import { takeJobs } from './jobs.js';
import { modelId } from './model-id.js';
import { openShared } from './open.js';
import { answerShard, type Shard } from './shards.js';

export interface ShardSetup {
  choice: SystemChoice;
  /** The files of a lone detector. Any other model is read by each thread. */
  detector?: SharedDetector;
  /** The `modelId` that the choice must have. */
  model?: string;
}

export interface Task {
  shard: Shard;
  /** Takes the place of the setup's. It names the same models, with other settings. */
  choice?: SystemChoice;
}

void takeJobs(async ({ choice: first, detector, model }: ShardSetup, seat) => {
  const lone = detector && detectorOf(...(await openShared(detector, seat)));
  async function open(choice: SystemChoice): Promise<{ key: string; predictor: Predictor }> {
    const predictor = await openSystem(choice, lone);
    if (model !== undefined && !detector && model !== (await modelId(choice))) {
      throw new ToxspanError("the model's files have changed since the worker started; restart it");
    }
    return { key: JSON.stringify(choice), predictor };
  }
  let opened = await open(first);
  return {
    async work({ shard, choice }: Task) {
      if (choice && JSON.stringify(choice) !== opened.key) opened = await open(choice);
      // JSON crosses threads faster than objects do.
      return JSON.stringify(await answerShard(opened.predictor, shard));
    },
  };
});
