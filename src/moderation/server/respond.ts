// What a thread does with a request: reads its body, runs the detector, and writes the reply.
import { gunzipSync } from 'node:zlib';
import JSON5 from 'json5';
import * as v from 'valibot';
import { locate, ToxspanError } from '../../common/errors.js';
import { parseOptions } from '../../common/schema.js';
import type { Detector } from '../../detector/detector.js';
import type { DetectOptions } from '../../detector/options.js';
import type { Analysis } from '../../detector/show.js';
import { loadDetector } from '../../storage/detector-folder.js';
import { Refusal, type Reply } from './errors.js';
import { MAX_BODY, MAX_TEXTS } from './limits.js';
import { analyzeComment } from './perspective.js';

export type Route = 'analyze' | 'perspective';

/** What the command line chose. */
export interface Setup {
  fast?: boolean;
  /** A detector's folder. */
  model?: string;
  /** For /analyze. A request's own option takes the place of one. */
  defaults: DetectOptions;
}

export interface Call {
  route: Route;
  body: ArrayBuffer;
  gzipped: boolean;
}

export type Task = Setup & Call;

const Texts = v.looseObject({
  texts: v.pipe(v.array(v.string()), v.maxLength(MAX_TEXTS, `must number at most ${MAX_TEXTS}`)),
});

/** The library checks the options. They come from JSON, so they can hold no function and no regular expression. */
function analyzeTexts({ analyze }: Detector, request: object, defaults: DetectOptions): { results: Analysis[] } {
  const { texts } = parseOptions('the request', Texts, request);
  const { texts: _, ...options } = { ...defaults, ...request, texts };
  return { results: texts.map((text, i) => locate(`texts.${i}`, () => analyze(text, options))) };
}

/** Google also takes keys without quotes and trailing commas, and scripts rely on that. JSON5 is the slower reader. */
function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // It would warn on the console of these two characters.
    return JSON5.parse(text.replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029'));
  }
}

function readBody({ body, gzipped }: Call): object {
  let value: unknown;
  try {
    const bytes = gzipped ? gunzipSync(body, { maxOutputLength: MAX_BODY }) : body;
    value = parseJson(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') throw new Refusal(413, `The body unpacks to more than ${MAX_BODY} bytes.`);
    throw new Refusal(400, `The body must be JSON in UTF-8: ${message.replace('JSON5: ', '')}`);
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new Refusal(400, 'The body must be a JSON object.');
}

async function open({ fast, model }: Setup): Promise<Detector> {
  if (model !== undefined) return loadDetector(model);
  return fast ? import('../../detector/embedded.js') : (await import('../../detector/accurate.js')).loadAccurate();
}

let opened: Detector | undefined;

/** A thread serves one detector all its life. It throws only for a fault that is not the request's. */
export async function respond(task: Task): Promise<Reply> {
  opened ??= await open(task);
  try {
    const request = readBody(task);
    const answer =
      task.route === 'analyze' ? analyzeTexts(opened, request, task.defaults) : analyzeComment(opened, request);
    return { status: 200, json: JSON.stringify(answer) };
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    if (error instanceof ToxspanError) return new Refusal(400, error.message).reply;
    throw error;
  }
}
