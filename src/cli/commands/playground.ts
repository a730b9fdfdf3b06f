// toxspan playground: serves the page, or writes it to a folder. The page's source is in playground/browser, which
// `npm run generate` bundles. scripts/screenshot.ts takes its picture for the docs.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { writeFolderAtomic } from '../../common/atomic.js';
import { OptionError } from '../../common/errors.js';
import { note } from '../../display/messages.js';
import { examples, portNumber } from '../options.js';
import { writeOutput } from '../output.js';

interface PlaygroundFlags {
  port: number;
  out?: string;
}

/** An earlier playground is replaced, and someone's own site is not. */
async function writeSite(folder: string, files: Record<string, Uint8Array>): Promise<void> {
  if (folder === '') throw new OptionError('--out needs the name of a folder');
  const taken = Object.keys(files).find((name) => existsSync(join(folder, name)));
  const page = join(folder, 'index.html');
  if (taken && !(existsSync(page) && readFileSync(page, 'utf8').includes('<title>toxspan playground</title>'))) {
    throw new OptionError(
      `${join(folder, taken)} is not the playground's and would be overwritten; choose another folder`,
    );
  }
  await writeFolderAtomic(folder, files);
  note(`Wrote the playground to ${folder}`);
}

async function run({ port, out }: PlaygroundFlags): Promise<void> {
  const files = (await import('../../moderation/playground/files.js')).playgroundFiles();
  if (out !== undefined) return writeSite(out, files);
  const { serve } = await import('../../moderation/playground/server.js');
  const { url } = await serve(files, port);
  note('Open this address in a browser. Ctrl-C stops the server.');
  await writeOutput([`${url}\n`]);
}

export function addPlayground(program: Command): void {
  program
    .command('playground')
    .description('try the detectors in a browser')
    .option('--port <n>', 'the port on 127.0.0.1; 0 takes any free one', portNumber, 7420)
    .addOption(
      new Option(
        '--out <dir>',
        'write the static files there, to host them anywhere; it replaces only an earlier playground',
      ).conflicts('port'),
    )
    .addHelpText('after', examples('toxspan playground', 'toxspan playground --out site'))
    .action(run);
}
