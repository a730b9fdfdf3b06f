// What a thread does with a request: reads its body, runs the detector, and writes the reply.
import JSON5 from 'json5';
import { ToxspanError } from '../../common/errors.js';
import type { DetectOptions } from '../../detector/options.js';
import { analyzeTexts } from './analyze.js';
import { INVALID_REQUEST, Refusal, type Reply } from './errors.js';
import { analyzeComment, type Judge } from './perspective.js';

export type Route = 'analyze' | 'perspective';

export interface Call {
  route: Route;
  body: Uint8Array;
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

function readBody(body: Uint8Array): object {
  let value: unknown;
  try {
    value = parseJson(new TextDecoder('utf-8', { fatal: true }).decode(body));
  } catch (error) {
    throw new ToxspanError(`The body must be JSON in UTF-8: ${(error as Error).message.replace('JSON5: ', '')}`);
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new ToxspanError('The body must be a JSON object.');
}

/** `defaults` are for /analyze. It throws only for a fault that is not the request's. */
export async function respond(judge: Judge, { route, body }: Call, defaults: DetectOptions): Promise<Reply> {
  try {
    const request = readBody(body);
    const answer = route === 'analyze' ? analyzeTexts(judge, request, defaults) : analyzeComment(judge, request);
    return { status: 200, json: JSON.stringify(await answer) };
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    if (!(error instanceof ToxspanError)) throw error;
    return new Refusal(400, error.message, route === 'perspective' ? INVALID_REQUEST : undefined).reply;
  }
}
