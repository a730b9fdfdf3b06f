// What tune and train-detector share: the options that say where the decisions are, and reading them.
import type { Command } from 'commander';
import type { DatasetRow } from '../datasets/types.js';
import { note } from '../display/messages.js';
import type { DecisionOptions, Decisions } from '../moderation/tuning/decisions.js';
import { readOptions, type TableFlags } from './options.js';
import { type SkipFlags, Skipper, skipOption } from './skipping.js';

export type DecisionFlags = TableFlags & SkipFlags & Pick<DecisionOptions, 'labelColumn' | 'removed'>;

export const addDecisionOptions = (command: Command): Command =>
  command
    .option('--label-column <name>', 'the column that says kept or removed, if its name and values do not tell')
    .option('--removed <values>', 'the values in it that mean removed, such as 0 or spam,trash', (values) =>
      values.split(','),
    )
    .addOption(skipOption());

/** Says what it has read. */
export async function openDecisions(file: string, flags: DecisionFlags): Promise<Decisions> {
  const { describeDecisions, readDecisions } = await import('../moderation/tuning/decisions.js');
  const skipper = new Skipper(flags);
  const rows: DatasetRow[] = [];
  for await (const row of skipper.read(file, { ...readOptions(flags), requireSpans: false }, 'Reading')) rows.push(row);
  const decisions = readDecisions(file === '-' ? 'input' : file, rows, { ...flags, onBadRow: skipper.onBadRow });
  skipper.sumUp();
  note(describeDecisions(decisions));
  return decisions;
}
