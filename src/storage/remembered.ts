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

const contentOf = (input: Input): string =>
  typeof input === 'object' && input.tokens ? JSON.stringify([input.text, input.tokens]) : textOf(input);

async function readKnown<T>(path: string): Promise<Map<string, T>> {
  const known = new Map<string, T>();
  if (!existsSync(path)) return known;
  for await (const line of (await open(path)).readLines()) {
    try {
      known.set(...(JSON.parse(line) as [string, T]));
    } catch {
      // A line that a crash cut short is worked out again.
    }
  }
  return known;
}

/**
 * Gives each input's result, and asks `work` only for those that the `cache` folder lacks under this `id`. Inputs with
 * the same `keyOf` are the same.
 */
export async function remembered<In, T>(
  cache: string,
  id: string,
  work: (inputs: In[]) => Promise<T[]>,
  keyOf: (input: In) => string,
): Promise<(inputs: readonly In[]) => Promise<T[]>> {
  const path = join(cache, `${digest(id)}.jsonl`);
  const known = await readKnown<T>(path);
  return async (inputs) => {
    const keys = inputs.map((input) => digest(keyOf(input)));
    const missing = [...new Map(keys.map((key, i) => [key, inputs[i]]))].filter(([key]) => !known.has(key));
    for (let first = 0; first < missing.length; first += CHUNK) {
      const some = missing.slice(first, first + CHUNK);
      const results = await work(some.map(([, input]) => input));
      const entries = results.map((result, i): [string, T] => [some[i][0], result]);
      await mkdir(cache, { recursive: true });
      await appendFile(path, entries.map((entry) => `\n${JSON.stringify(entry)}`).join(''));
      for (const entry of entries) known.set(...entry);
    }
    return keys.map((key) => known.get(key) as T);
  };
}

/** The model of that name, or one that is found already, loaded only for texts that the `cache` folder lacks. */
export async function rememberedModel(
  name: string | Member,
  cache: string,
  backend?: Backend | BackendName,
): Promise<Predictor> {
  const member = typeof name === 'string' ? await findModel(name, backend) : name;
  let model: Predictor | undefined;
  const read = await remembered<Input, Reading>(
    cache,
    await idOf(member),
    async (inputs) => {
      model ??= await predictorOf(member);
      return readBoth(model, inputs);
    },
    contentOf,
  );
  return predictorOn({
    read,
    predict: async (texts) => (await read(texts)).map(({ spans }) => spans),
    probabilities: async (texts) => (await read(texts)).map(({ words }) => words),
  });
}
