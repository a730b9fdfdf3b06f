// toxspan serve: a detector over HTTP, with the Perspective API's method and our own.
import { once } from 'node:events';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { OptionError } from '../../common/errors.js';
import type { Policy } from '../../detector/rules/policy.js';
import { note, warn } from '../../display/messages.js';
import { QUEUE_A_THREAD } from '../../moderation/server/limits.js';
import { stopGently } from '../exit.js';
import { examples, portNumber, wholeNumber } from '../options.js';
import { writeOutput } from '../output.js';
import { repeated } from '../predictor.js';
import { addRuleOptions } from '../rules.js';
import { threadCount } from '../threads.js';

interface ServeFlags {
  host: string;
  port: number;
  fast?: boolean;
  model?: string;
  policy?: Policy;
  workers?: number;
  queue?: number;
  timeout: number;
  withoutKeys?: boolean;
  cors?: string[];
  publicUrl?: string;
}

const LONGEST_TIMEOUT = 3600;

/** Ends in a slash. */
function webAddress(value: string): URL {
  const url = URL.canParse(value) ? new URL(value.replace(/\/?$/, '/')) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url;
  throw new InvalidArgumentError('It must be an address such as https://example.com, with no password or query.');
}

function origins(value: string, earlier?: string[]): string[] {
  // A browser's extension or an app's web view has a scheme of its own.
  if (/^(?!https?:)[a-z][a-z\d+.-]*:\/\/[\w.-]+$/.test(value)) return repeated(value, earlier);
  const { origin, pathname } = webAddress(value);
  if (pathname === '/') return repeated(origin, earlier);
  throw new InvalidArgumentError(`An origin has no path; give ${origin}.`);
}

async function run({ fast, model, policy, cors = [], ...flags }: ServeFlags): Promise<void> {
  if (flags.timeout > LONGEST_TIMEOUT) throw new OptionError(`--timeout must be at most ${LONGEST_TIMEOUT} seconds`);
  const { parseKeys } = await import('../../moderation/server/access.js');
  const { startServer } = await import('../../moderation/server/start.js');
  const { url, stop } = await startServer({
    ...flags,
    detector: model !== undefined ? { folder: model } : fast ? 'fast' : 'accurate',
    defaults: { policy },
    keys: parseKeys(process.env.TOXSPAN_API_KEYS),
    origins: cors,
    onWarning: warn,
  });
  const interrupted = once(stopGently(), 'abort');
  await writeOutput([`${url}\n`]);
  await interrupted;
  const stopped = stop();
  note('Finishing the requests in hand. Ctrl-C again stops at once.');
  await stopped;
}

export function addServe(program: Command): void {
  const command = program
    .command('serve')
    .description('score comments over HTTP, also for programs written for the Perspective API')
    .option('--host <host>', 'the address to listen on; beyond loopback, set TOXSPAN_API_KEYS', '127.0.0.1')
    .option('--port <n>', 'the port; 0 takes any free one', portNumber, 7421)
    .addOption(new Option('--fast', 'use the fast detector, in place of the accurate one').conflicts('model'))
    .option('--model <dir>', "use a detector of your own; its scores are not put on Perspective's scale")
    .option('--workers <count>', 'run the detector on this many threads (default: one a core, up to 4)', threadCount)
    .option(
      '--queue <count>',
      `requests that may wait; more get 429 (default: ${QUEUE_A_THREAD} a thread)`,
      wholeNumber(0),
    )
    .option(
      '--timeout <seconds>',
      'the time that a client has to send its request, or to go on reading',
      wholeNumber(1),
      10,
    )
    .option('--without-keys', 'listen beyond loopback even if TOXSPAN_API_KEYS is not set')
    .option('--cors <origin>', "let this origin's pages call the server; repeat it for more", origins)
    .option('--public-url <url>', 'where clients reach the server, behind a proxy', (value) => webAddress(value).href);
  addRuleOptions(command, ['policy'])
    .addHelpText(
      'after',
      examples(
        'toxspan serve',
        'toxspan serve --fast --port 8080 --policy policy.json',
        'TOXSPAN_API_KEYS=KEY1,KEY2 toxspan serve --host 0.0.0.0 --workers 4',
      ),
    )
    .action(run);
}
