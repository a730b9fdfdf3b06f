// Keeps a model's outputs on disk, so that ensembles, tuning and students do not run it on a text twice.
import { existsSync } from 'node:fs';
import { appendFile, mkdir, open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Backend } from '../backends/backend.js';
import type { BackendName } from '../backends/load.js';
import { sha256 } from '../common/sha256.js';
import { type Input, textOf } from '../pipeline/documents.js';
import { predictorOn, readBoth } from '../pipeline/ensemble.js';
import type { Predictor, Reading } from '../pipeline/model.js';
import { findModel, idOf, type Member, predictorOf } from './find.js';

/** Texts between two writes. An interrupted run loses no more. */
const CHUNK = 512;

const digest = (content: string | Uint8Array): string => sha256(content).slice(0, 24);

const keyOf = (input: Input): string =>
  digest(typeof input === 'object' && input.tokens ? JSON.stringify([input.text, input.tokens]) : textOf(input));

async function readKnown(path: string): Promise<Map<string, Reading>> {
  const known = new Map<string, Reading>();
  if (!existsSync(path)) return known;
  for await (const line of (await open(path)).readLines()) {
    try {
      known.set(...(JSON.parse(line) as [string, Reading]));
    } catch {
      // A line that a crash cut short is worked out again.
    }
  }
  return known;
}

/** The model of that name, or one that is found already, loaded only for texts that the `cache` folder lacks. */
export async function rememberedModel(
  name: string | Member,
  cache: string,
  backend?: Backend | BackendName,
): Promise<Predictor> {
  const member = typeof name === 'string' ? await findModel(name, backend) : name;
  const path = join(cache, `${digest(await idOf(member))}.jsonl`);
  const known = await readKnown(path);
  const read = async (inputs: readonly Input[]): Promise<Reading[]> => {
    const keys = inputs.map(keyOf);
    const missing = [...new Map(keys.map((key, i) => [key, inputs[i]]))].filter(([key]) => !known.has(key));
    let model: Predictor | undefined;
    for (let first = 0; first < missing.length; first += CHUNK) {
      model ??= await predictorOf(member);
      const some = missing.slice(first, first + CHUNK);
      const readings = await readBoth(
        model,
        some.map(([, input]) => input),
      );
      const entries = readings.map((reading, i): [string, Reading] => [some[i][0], reading]);
      await mkdir(cache, { recursive: true });
      await appendFile(path, entries.map((entry) => `\n${JSON.stringify(entry)}`).join(''));
      for (const entry of entries) known.set(...entry);
    }
    return keys.map((key) => known.get(key) as Reading);
  };
  return predictorOn({
    read,
    predict: async (texts) => (await read(texts)).map(({ spans }) => spans),
    probabilities: async (texts) => (await read(texts)).map(({ words }) => words),
  });
}
