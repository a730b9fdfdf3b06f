// toxspan train --init: the calls that it refuses, and what it says of its start.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Command } from 'commander';
import { OptionError, quote } from '../common/errors.js';
import { labelsOf } from '../pipeline/training/data.js';
import type { Example } from '../spans/types.js';
import { holdsDetector } from '../storage/detector-folder.js';
import { refuseOverwriting } from './overwriting.js';

export function checkInitFlags({ init, out }: { init?: string; out?: string }, command: Command): void {
  if (init === undefined) return;
  const other = ['preset', 'encoder', 'vectors'].find((flag) => command.getOptionValueSource(flag) === 'cli');
  if (other) throw new OptionError(`--${other} cannot go with --init, which takes all steps from the model in ${init}`);
  if (!existsSync(join(init, 'toxspan.json'))) {
    if (holdsDetector(init) || ['fast', 'accurate'].includes(init)) {
      throw new OptionError(`${init} is a detector; go on from it with toxspan train-detector --init`);
    }
    if (existsSync(join(init, 'config.json'))) {
      throw new OptionError(`${init} has no toxspan.json; give a Hugging Face model as --encoder, not as --init`);
    }
    return;
  }
  if (!out || !existsSync(out)) return;
  const [from, to] = [init, out].map((path) => realpathSync.native(path));
  // A run removes the earlier checkpoints in its folder.
  if (to === from || (to === dirname(from) && /^checkpoint-\d+$/.test(basename(from)))) {
    throw new OptionError(`--out ${out} would replace the model that --init goes on from; choose another folder`);
  }
  refuseOverwriting('--out', out, { models: [init] });
}

export function describeStart(folder: string, known: readonly string[], examples: readonly Example[]): string {
  const labels = labelsOf(
    examples.map(({ spans }) => spans),
    known,
    true,
  );
  const added = labels.filter((label) => !known.includes(label));
  const start = `Going on from ${folder}`;
  if (labels.length < known.length) return `${start}, without its labels, since the training spans have none`;
  return added.length > 0
    ? `${start}, with the new label${added.length > 1 ? 's' : ''} ${added.map(quote).join(', ')}`
    : start;
}
