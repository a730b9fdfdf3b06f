// Reads overrides of a pipeline's config from a JSON file.
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { locate, OptionError } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import { streamDataset } from '../datasets/read.js';
import { override, type PipelineConfig } from '../pipeline/config.js';

export async function readJsonFile(path: string): Promise<JsonObject> {
  const text = new TextDecoder().decode(await readFile(path));
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /position (\d+)/.exec(message)?.[1];
    const line = position ? `:${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new OptionError(`${path}${line}: not valid UTF-8 JSON: ${message}`);
  }
}

async function readGazetteer(path: string): Promise<string[]> {
  const entries: string[] = [];
  for await (const { text } of streamDataset(path, { format: 'text', requireSpans: false })) {
    if (text.trim()) entries.push(text.trim());
  }
  if (entries.length === 0) throw new OptionError(`${path}: the gazetteer has no entries`);
  return entries;
}

export interface ConfigFile {
  path: string;
  changes: JsonObject;
}

/** A gazetteer may be the name of a file, from the config's folder. Its lines take that name's place. */
export async function overrideFromFile(config: PipelineConfig, { path, changes }: ConfigFile): Promise<PipelineConfig> {
  const changed = locate(path, () => override(config, changes));
  for (const { step, gazetteers } of Object.values(changed.embed)) {
    if (step !== 'hashed-features' || typeof gazetteers !== 'object') continue;
    for (const [name, list] of Object.entries(gazetteers ?? {})) {
      if (typeof list === 'string')
        Object.assign(gazetteers ?? {}, { [name]: await readGazetteer(resolve(dirname(path), list)) });
    }
  }
  return changed;
}
