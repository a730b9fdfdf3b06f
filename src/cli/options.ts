// The options and help that commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  type DatasetFormat,
  OFFSET_UNITS,
  type OffsetUnit,
  READ_FORMATS,
  type ReadOptions,
} from '../datasets/types.js';
import { warn } from '../display/messages.js';
import { settleFeatureColumns } from './feature-columns.js';

export interface TableFlags {
  from?: DatasetFormat;
  textColumn?: string;
  spansColumn?: string;
  featureColumns?: string;
  offsets?: OffsetUnit;
  tagNames?: string[];
  annotator?: string;
}

/** An option with fixed choices, which may be typed in any letter case. */
export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((value) => {
    const found = choices.find((name) => name.toLowerCase() === value.toLowerCase());
    if (found) return found;
    throw new InvalidArgumentError(`The choices are ${choices.join(', ')}.`);
  });
}

/** Names between commas, or a list as Python prints it. An empty name would shift the numbers of the rest. */
function nameList(value: string): string[] {
  const names = value
    .replace(/^\s*\[(.*)\]\s*$/s, '$1')
    .split(',')
    .map((name) => name.trim().replace(/^(['"])(.*)\1$/, '$2'));
  if (names.length > 1 && names.every(Boolean)) return names;
  throw new InvalidArgumentError('It must be two or more names between commas, such as O,B-PER,I-PER.');
}

export function addTableOptions(command: Command): Command {
  const formats = READ_FORMATS.filter((format) => format !== 'semeval');
  return command
    .addOption(choice('--from <format>', "the input's format, if its name and first lines do not tell", formats))
    .option('--text-column <name>', 'the column or key with the text (default: text); in CoNLL, a number from 1')
    .option('--spans-column <name>', 'the column or key with the spans (default: spans); in CoNLL, numbers such as 3,4')
    .option(
      '--feature-columns <names>',
      "the tokens' features, such as 2,3 in CoNLL (default: those that --model needs)",
    )
    .addOption(choice('--offsets <unit>', 'what start and end count in JSON; Python counts codepoints', OFFSET_UNITS))
    .option('--tag-names <names>', 'the names of tags that are numbers, in order, such as O,B-PER,I-PER', nameList)
    .option('--annotator <name>', "of texts that were labelled twice, keep this person's work, or the first, or all")
    .hook('preAction', settleFeatureColumns);
}

export const idColumnOption = (): Option =>
  new Option('--id-column <name>', "the column or key with each row's id, for the page, if its name does not tell");

export function readOptions(flags: TableFlags): ReadOptions {
  const { from, textColumn, spansColumn, featureColumns, offsets, tagNames, annotator } = flags;
  return { format: from, textColumn, spansColumn, featureColumns, offsets, tagNames, annotator, onWarning: warn };
}

export function wholeNumber(least: number): (value: string) => number {
  return (value) => {
    if (/^\d{1,15}$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

export function portNumber(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65_535) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
}

export function probability(value: string): number {
  if (value.trim() && Number(value) >= 0 && Number(value) <= 1) return Number(value);
  throw new InvalidArgumentError('It must be a number from 0 to 1.');
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
