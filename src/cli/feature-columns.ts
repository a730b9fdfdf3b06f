// Has a command read the feature columns that its models were trained with.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Command } from 'commander';
import { locate, OptionError } from '../common/errors.js';

export async function columnsOfModel(folder: string): Promise<string[]> {
  if (!existsSync(join(folder, 'run.json'))) return columnsOfTrained(folder);
  const { trainedFolders } = await import('../storage/run-folder.js');
  return [...new Set((await Promise.all((await trainedFolders(folder)).map(columnsOfTrained))).flat())];
}

async function columnsOfTrained(folder: string): Promise<string[]> {
  const path = join(folder, 'toxspan.json');
  if (!existsSync(path)) return [];
  const { readManifest } = await import('../pipeline/saving/format.js');
  const { savedColumns } = await import('../pipeline/columns.js');
  const files = { 'toxspan.json': await readFile(path) };
  return locate(folder, () => savedColumns(readManifest(files)));
}

/** Runs before the command does. */
export async function settleFeatureColumns(command: Command): Promise<void> {
  const { model = [], against = [], featureColumns: given } = command.opts();
  const needed = [...new Set((await Promise.all([model, against].flat().map(columnsOfModel))).flat())];
  if (needed.length === 0) return;
  if (given !== undefined && `${needed.toSorted()}` !== `${given.split(/\s*,\s*/).toSorted()}`) {
    throw new OptionError(`the model reads the feature columns ${needed}, so --feature-columns cannot be ${given}`);
  }
  command.setOptionValue('featureColumns', `${needed}`);
}
