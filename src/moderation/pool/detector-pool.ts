// A detector for a Node server: the same functions, as promises, off the calling thread.
import * as v from 'valibot';
import { MOST_THREADS } from '../../backends/load.js';
import { checkText } from '../../common/limits.js';
import { parseOptions, size } from '../../common/schema.js';
import { Censoring, type CensorOptions, checked, type DetectOptions, Options } from '../../detector/options.js';
import type { ToxicSpan } from '../../detector/rules/spans.js';
import type { Analysis, Segment } from '../../detector/show.js';
import type { Found, PoolCall } from './detector-program.js';
import { defaultWorkers, startDetectorThreads } from './detector-threads.js';
import { sendList } from './lists.js';

/** The options of `createDetectorPool`. */
export interface DetectorPoolOptions {
  /** `fast`, `accurate`, or the folder of a detector of your own. `fast` if left out. */
  model?: 'fast' | 'accurate' | (string & {});
  /**
   * The threads that share the work. If left out, one for each core, up to four. One more stands by, so that short
   * texts are judged while long ones hold the others.
   */
  workers?: number;
}

/** What each of a pool's functions takes beside the detector's own options. */
export interface Abortable {
  /** Stops the call's work, and rejects it with the signal's reason. */
  signal?: AbortSignal;
}

/** The functions of `toxspan/detect`, with the same results, as promises. */
export interface DetectorPool {
  /** The toxic spans of a text, in text order. */
  detect(text: string, options?: DetectOptions & Abortable): Promise<ToxicSpan[]>;
  /** The spans, a flag and attributes for the whole text, and each word's score. */
  analyze(text: string, options?: DetectOptions & Abortable): Promise<Analysis>;
  /** The text with its spans masked or replaced. A `replace` function runs on the calling thread. */
  censor(text: string, options?: CensorOptions & Abortable): Promise<string>;
  /** HTML in which the text is escaped and each span is a `<mark>`. */
  highlight(text: string, options?: DetectOptions & Abortable): Promise<string>;
  /** The whole text in pieces, each with its span if it is toxic. */
  segments(text: string, options?: DetectOptions & Abortable): Promise<Segment[]>;
  /** Refuses new calls, finishes those in hand, and frees the threads. An idle pool never keeps the process alive. */
  close(): Promise<void>;
}

const PoolOptions = v.strictObject({
  model: v.optional(v.string(), 'fast'),
  workers: v.optional(v.pipe(size, v.maxValue(MOST_THREADS, `must be at most ${MOST_THREADS}`)), defaultWorkers),
});

/**
 * Starts a detector on threads of its own, which share one copy of its weights. A long text is shared among them, and
 * keeps no short one waiting. If a thread dies, its call is rejected and the thread is replaced.
 *
 * @example const { flagged } = await (await createDetectorPool({ model: 'accurate' })).analyze('You are an idiot.')
 */
export async function createDetectorPool(options: DetectorPoolOptions = {}): Promise<DetectorPool> {
  const { model, workers } = parseOptions('createDetectorPool', PoolOptions, options);
  const source = model === 'fast' || model === 'accurate' ? model : { folder: model };
  const { PROGRAM } = await import('./program.generated.js');
  const threads = await startDetectorThreads<PoolCall>(source, workers, PROGRAM);

  function remote<Result>(name: PoolCall['name']): (text: string, options?: Abortable) => Promise<Result> {
    const { entries } = name === 'censor' ? Censoring : Options;
    const schema = v.strictObject({ ...entries, signal: v.optional(v.instance(AbortSignal)) });
    return async (text, given) => {
      const { signal, allow, block, ignore, ...rest } = checked<CensorOptions & Abortable>(name, schema, given);
      checkText(name, text);
      const { replace } = rest;
      const asks = typeof replace === 'function';
      const call: PoolCall = {
        name,
        text,
        options: JSON.stringify({ ...rest, ignore: ignore?.map(({ start, end }) => ({ start, end })) }),
        allow: allow && sendList('allow', allow),
        block: block && sendList('block', block),
        asks,
      };
      const answer = asks ? (found: Found[]) => found.map((each) => `${replace(...each)}`) : undefined;
      return JSON.parse(await threads.run(call, { size: text.length, signal, answer }));
    };
  }
  return {
    detect: remote('detect'),
    analyze: remote('analyze'),
    censor: remote('censor'),
    highlight: remote('highlight'),
    segments: remote('segments'),
    close: threads.close,
  };
}
