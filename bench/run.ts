// Runs the suites in bench/suites, each in a process of its own, and prints the results.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Argument, program } from 'commander';
import { type Message, type Row, timingTable } from './report.js';

const names = readdirSync(new URL('suites', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));
program
  .name('npm run bench --')
  .description(
    'Times toxspan and its peers on the same inputs. PYTHON names the Python that has bench/requirements.txt.',
  )
  .addArgument(new Argument('[suites...]', 'all if left out').choices(names))
  .option('--json', 'print an array of { work, peer, ratio, goal }; other tables go to standard error')
  .parse();

const rows: Row[] = [];
const tables: string[] = [];
for (const name of program.args.length > 0 ? program.args : names) {
  const child = fork(new URL('worker.ts', import.meta.url), [name], {
    execArgv: [...process.execArgv, '--expose-gc'],
    stdio: ['ignore', process.stderr, process.stderr, 'ipc'],
  });
  child.on('message', (message: Message) => ('table' in message ? tables.push(message.table) : rows.push(message)));
  const [code] = await once(child, 'close');
  if (code !== 0) {
    console.error(`The suite ${name} failed.`);
    process.exitCode = 1;
  }
}

if (program.opts().json) {
  for (const table of tables) console.error(`${table}\n`);
  console.log(JSON.stringify(rows, null, 2));
} else {
  const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, Node ${process.versions.node}`;
  console.log([machine, ...(rows.length > 0 ? [timingTable(rows)] : []), ...tables].join('\n\n'));
}
