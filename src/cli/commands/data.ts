// toxspan data: downloads the public data sets, or lists them.
import type { Command } from 'commander';
import { oneOf } from '../../common/choices.js';
import { type Progress, startProgress } from '../../common/progress.js';
import { DATA_NAMES, type DataName, PUBLIC_SETS } from '../../datasets/public/sets.js';
import { note } from '../../display/messages.js';
import { examples } from '../options.js';
import { writeOutput } from '../output.js';

export interface DataFlags {
  dataDir?: string;
  baseUrl?: string;
}

export function addDataOptions(command: Command): Command {
  return command
    .option('--data-dir <folder>', 'your own folder of public data, in place of TOXSPAN_DATA or the cache')
    .option('--base-url <url>', 'a mirror to download public data from, in place of GitHub');
}

/** The folder that holds these sets, with a progress bar for any download. */
export async function openData(names: readonly DataName[], { dataDir, baseUrl }: DataFlags): Promise<string> {
  const { fetchData } = await import('../../datasets/public/download.js');
  let bar: Progress | undefined;
  const onProgress = (bytes: number, total: number): void => {
    if (!bar) note(`Downloading ${(total / 1e6).toFixed(1)} MB. For licences and credit, see toxspan data --list.`);
    bar ??= startProgress('Downloading', total);
    bar.update(bytes);
  };
  try {
    return await fetchData(names, { folder: dataDir, baseUrl, onProgress });
  } finally {
    bar?.stop();
  }
}

function describe(name: DataName): string {
  const { about, repository, commit, path, licence, credit } = PUBLIC_SETS[name];
  const source = `https://github.com/${repository}/tree/${commit}/${path}`;
  return `${name}: ${about}\n  Source:  ${source}\n  Licence: ${licence}\n  Credit:  ${credit}\n`;
}

async function run(typed: string[], flags: DataFlags & { list?: boolean }): Promise<void> {
  const chosen = typed.map((name) => oneOf('a data set', name.toLowerCase(), DATA_NAMES));
  const names = chosen.length > 0 ? chosen : DATA_NAMES;
  await writeOutput([flags.list ? names.map(describe).join('\n') : `${await openData(names, flags)}\n`]);
}

export function addData(program: Command): void {
  const command = program
    .command('data')
    .description('download the public data sets, and print their folder')
    .argument('[name...]', `any of ${DATA_NAMES.join(', ')}; all if left out`)
    .option('--list', 'print the sources, licences and credit, and download nothing');
  addDataOptions(command)
    .addHelpText(
      'after',
      examples(
        'toxspan data --list',
        'toxspan evaluate "$(toxspan data semeval2021)/semeval2021/tsd_test.csv" --assume-toxic',
        'toxspan data wnut17 litbank --data-dir data',
      ),
    )
    .action(run);
}
