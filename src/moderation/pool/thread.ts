// The program of a pool's thread. The build keeps it as a file of its own.
import { OptionError, ToxspanError } from '../../common/errors.js';
import type { Predictor } from '../../pipeline/model.js';
import { openSystem, type SystemChoice } from '../../storage/open.js';
import { answerShard, type Shard } from './shards.js';

export { respond } from '../server/respond.js';

export interface Task {
  choice: SystemChoice;
  shard: Shard;
  /** The `modelId` that the choice must have. */
  model?: string;
}

/** The answers are JSON, which crosses threads faster than objects do. An error would lose its class on the way. */
export type Reply = { answers: string } | { wrongCall: string };

let opened: { key: string; predictor: Predictor } | undefined;

async function open({ choice, model }: Task): Promise<Predictor> {
  const key = JSON.stringify(choice);
  if (opened?.key === key) return opened.predictor;
  const predictor = await openSystem(choice);
  if (model !== undefined && model !== (await (await import('./model-id.js')).modelId(choice))) {
    throw new ToxspanError("the model's files have changed since the worker started; restart it");
  }
  opened = { key, predictor };
  return predictor;
}

async function reply(task: Task): Promise<Reply> {
  try {
    return { answers: JSON.stringify(await answerShard(await open(task), task.shard)) };
  } catch (error) {
    if (error instanceof OptionError) return { wrongCall: error.message };
    throw error;
  }
}

let previous: Promise<unknown> = Promise.resolve();

/** Tasks take turns, though the pool sends the next one early. */
export default function run(task: Task): Promise<Reply> {
  const next = previous.then(() => reply(task));
  previous = next.catch(() => {});
  return next;
}
