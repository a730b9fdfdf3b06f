// Parses and writes JSON without rounding long ids, and without running out of stack.
import { isInteger, isSafeNumber, parse, stringify } from 'lossless-json';
import { ToxspanError } from '../common/errors.js';

/** Far below the depth at which a value that has parsed can no longer be written or shown. */
const MAX_JSON_DEPTH = 500;

export function checkDepth(json: string): string {
  if (json.length <= MAX_JSON_DEPTH) return json;
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') inString = !inString;
    else if (inString) at += Number(character === '\\');
    else if (character === ']' || character === '}') depth--;
    else if ((character === '[' || character === '{') && ++depth > MAX_JSON_DEPTH) {
      throw new ToxspanError(`the JSON nests too deeply, past the limit of ${MAX_JSON_DEPTH} levels`);
    }
  }
  return json;
}

/** Long ids, such as a tweet's, become bigints. `json` must have passed `checkDepth`; `fault` starts the error. */
export function parseJson(json: string, fault: string): unknown {
  try {
    if (!/[:,[]\s*-?\d{16}/.test(json)) return JSON.parse(json);
    return parse(json, null, (digits) =>
      isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : Number(digits),
    );
  } catch (error) {
    throw new ToxspanError(`${fault} not valid JSON: ${(error as Error).message.replace(/\s+/g, ' ')}`);
  }
}

export function stringifyJson(value: unknown): string {
  // The second, slower writer can write bigints.
  for (const write of [JSON.stringify, stringify]) {
    try {
      return write(value) ?? '';
    } catch (error) {
      if (error instanceof RangeError) break;
      if (!(error instanceof TypeError)) throw error;
    }
  }
  throw new ToxspanError('a field nests too deeply to be written');
}
