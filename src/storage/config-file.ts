// Reads overrides of a pipeline's config from a JSON file.
import { readFile } from 'node:fs/promises';
import { locate, OptionError } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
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

export async function overrideFromFile(config: PipelineConfig, path: string): Promise<PipelineConfig> {
  const changes = await readJsonFile(path);
  return locate(path, () => override(config, changes));
}
