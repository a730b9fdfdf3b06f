// Reads the files that hold a site's own rules.
import { quote, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { fold } from '../datasets/columns.js';
import { countLines } from '../datasets/input.js';
import { checkDepth, parseJson } from '../datasets/json.js';
import { streamDataset } from '../datasets/read.js';
import { isObject } from '../datasets/tools/task.js';
import type { DatasetRow } from '../datasets/types.js';
import { ATTRIBUTES } from '../detector/attributes.js';
import { type Policy, PolicySchema } from '../detector/policy.js';

async function readLines(path: string): Promise<DatasetRow[]> {
  const lines: DatasetRow[] = [];
  for await (const line of streamDataset(path, { format: 'text', requireSpans: false })) lines.push(line);
  return lines;
}

/** A fault in a file is bad input, even where the same value in a program would be a wrong call. */
function inFile<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof ToxspanError ? new ToxspanError(`${place}: ${error.message}`) : error;
  }
}

function parseLines(path: string, lines: readonly DatasetRow[]): unknown {
  const json = lines.map(({ text }) => text).join('\n');
  try {
    return parseJson(checkDepth(json), 'the file is');
  } catch (error) {
    const { message } = error as Error;
    const position = / at position (\d+)/.exec(message);
    const place = position && lines[countLines(json.slice(0, Number(position[1])))].place;
    throw new ToxspanError(`${place ?? path}: ${message}`);
  }
}

/** The JSON of a policy, or of an object with one under `policy`. Names may be spelt as `IDENTITY_ATTACK` too. */
export async function readPolicy(path: string): Promise<Policy> {
  const json = parseLines(path, await readLines(path));
  return inFile(path, () => {
    const given = isObject(json) && 'policy' in json ? json.policy : json;
    if (!isObject(given)) throw new ToxspanError('a policy must be an object, such as {"profanity": false}');
    const policy: Record<string, unknown> = {};
    for (const [key, level] of Object.entries(given)) {
      const name = ATTRIBUTES.find((attribute) => fold(attribute) === fold(key));
      if (!name) throw new ToxspanError(`${quote(key)} is no attribute; they are ${ATTRIBUTES.join(', ')}`);
      if (name in policy) throw new ToxspanError(`${name} is given twice`);
      policy[name] = level;
    }
    return parseOptions('policy', PolicySchema, policy) as Policy;
  });
}
