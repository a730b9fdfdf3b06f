// Cuts rows into shards, has a runner answer them, and gives the results back in order with bounded work in flight.
import { OptionError, ToxspanError } from '../../common/errors.js';
import type { DatasetRow } from '../../datasets/types.js';
import type { Judged, JudgingPredictor } from '../../detector/predictor.js';
import type { Input } from '../../pipeline/documents.js';
import type { Span } from '../../spans/types.js';

/** All that a model needs of some rows. Their other fields stay with the reader. */
export type Shard = Input[];

/** A row's spans, with the verdict if the model gives one, or why the model refused it. */
export type Answer = Span[] | Judged | string;

interface Result<Row> {
  row: Row;
  spans: Span[];
  verdict?: Judged;
}

/** Whatever answers shards: this thread, a pool of threads, or a queue. */
export interface Runner {
  /** The most rows in a shard. */
  shardRows: number;
  /** The most shards that are started and not yet collected. */
  inFlight: number;
  /** Starts a shard, and returns a function that waits for its answers. */
  start(shard: Shard): Promise<() => Promise<Answer[]>>;
  close(): Promise<void>;
}

/** A shard ends early at this many characters, so that long texts do not multiply the memory in flight. */
const SHARD_LENGTH = 500_000;

export async function answerShard(predictor: JudgingPredictor, shard: Shard): Promise<Answer[]> {
  try {
    return await (predictor.judge?.(shard) ?? predictor.predict(shard));
  } catch (error) {
    if (!(error instanceof ToxspanError) || error instanceof OptionError) throw error;
    if (shard.length === 1) return [error.message];
    // One row spoils the whole call, so each is tried alone.
    const answers: Answer[] = [];
    for (const input of shard) answers.push(...(await answerShard(predictor, [input])));
    return answers;
  }
}

export function localRunner(predictor: JudgingPredictor, shardRows: number): Runner {
  return { shardRows, inFlight: 1, start: async (shard) => () => answerShard(predictor, shard), close: async () => {} };
}

/** Yields the rows before a read error first, and then the error itself. */
async function* cut<Row extends DatasetRow>(rows: AsyncIterable<Row>, most: number): AsyncGenerator<Row[] | Error> {
  const shard: Row[] = [];
  let length = 0;
  let failure: Error | undefined;
  try {
    for await (const row of rows) {
      length += row.text.length;
      if (shard.push(row) < most && length < SHARD_LENGTH) continue;
      length = 0;
      yield shard.splice(0);
    }
  } catch (error) {
    failure = error as Error;
  }
  if (shard.length > 0) yield shard;
  if (failure) yield failure;
}

/** Names the rows of a shard that failed as a whole. A wrong call is no fault of theirs. */
function failShard(rows: readonly DatasetRow[], error: unknown): never {
  const places = new Set([rows[0].place, rows[rows.length - 1].place]);
  if (error instanceof Error && !(error instanceof OptionError) && !places.has(undefined)) {
    error.message = `${[...places].join(' to ')}: ${error.message}`;
  }
  throw error;
}

/**
 * Each row with its spans, in order and a shard at a time, since every await for a row slows the thread that all the
 * others wait for. A row that the model refuses is an error, unless `onBadRow` takes it.
 */
export async function* predictInShards<Row extends DatasetRow>(
  rows: AsyncIterable<Row>,
  runner: Runner,
  onBadRow?: (error: ToxspanError) => void,
): AsyncGenerator<Result<Row>[]> {
  const started: { part: Row[]; collect: () => Promise<Answer[]> }[] = [];
  async function* collectUntil(left: number): AsyncGenerator<Result<Row>[]> {
    for (const { part, collect } of started.splice(0, Math.max(0, started.length - left))) {
      const results: Result<Row>[] = [];
      for (const [index, answer] of (await collect().catch((error) => failShard(part, error))).entries()) {
        if (typeof answer !== 'string') {
          const row = part[index];
          results.push(Array.isArray(answer) ? { row, spans: answer } : { row, spans: answer.spans, verdict: answer });
          continue;
        }
        yield results.splice(0);
        const error = new ToxspanError(`${part[index].place ?? 'text'}: ${answer}`);
        if (!onBadRow) throw error;
        onBadRow(error);
      }
      yield results;
    }
  }
  for await (const part of cut(rows, runner.shardRows)) {
    if (!Array.isArray(part)) {
      yield* collectUntil(0);
      throw part;
    }
    const shard = part.map(({ text, tokens }) => (tokens ? { text, tokens } : text));
    started.push({ part, collect: await runner.start(shard) });
    yield* collectUntil(runner.inFlight - 1);
  }
  yield* collectUntil(0);
}
