// The options and help that commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  type DatasetFormat,
  OFFSET_UNITS,
  type OffsetUnit,
  READ_FORMATS,
  type ReadOptions,
} from '../datasets/types.js';
import { warn } from './messages.js';

export interface TableFlags {
  from?: DatasetFormat;
  textColumn?: string;
  spansColumn?: string;
  offsets?: OffsetUnit;
}

/** An option with fixed choices, which may be typed in any letter case. */
export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((value) => {
    const found = choices.find((name) => name.toLowerCase() === value.toLowerCase());
    if (found) return found;
    throw new InvalidArgumentError(`The choices are ${choices.join(', ')}.`);
  });
}

export function addTableOptions(command: Command): Command {
  const formats = READ_FORMATS.filter((format) => format !== 'semeval');
  return command
    .addOption(choice('--from <format>', "the input's format, if its name and first lines do not tell", formats))
    .option('--text-column <name>', 'the column or key with the text (default: text); in CoNLL, a number from 1')
    .option('--spans-column <name>', 'the column or key with the spans (default: spans); in CoNLL, numbers such as 3,4')
    .addOption(choice('--offsets <unit>', 'what start and end count in JSON; Python counts codepoints', OFFSET_UNITS));
}

export function readOptions({ from, textColumn, spansColumn, offsets }: TableFlags): ReadOptions {
  return { format: from, textColumn, spansColumn, offsets, onWarning: warn };
}

export function wholeNumber(least: number): (value: string) => number {
  return (value) => {
    if (/^\d{1,15}$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

export function probability(value: string): number {
  if (value.trim() && Number(value) >= 0 && Number(value) <= 1) return Number(value);
  throw new InvalidArgumentError('It must be a number from 0 to 1.');
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
