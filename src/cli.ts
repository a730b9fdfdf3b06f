#!/usr/bin/env node
// The toxspan command. Each command imports its heavy parts when it runs, so that start-up stays quick.
import { Command } from 'commander';
import { version } from '../package.json';
import { addAudit } from './cli/commands/audit.js';
import { addConvert } from './cli/commands/convert.js';
import { addData } from './cli/commands/data.js';
import { addDetect } from './cli/commands/detect.js';
import { addEvaluate } from './cli/commands/evaluate.js';
import { addExport } from './cli/commands/export.js';
import { addInspect } from './cli/commands/inspect.js';
import { addPlayground } from './cli/commands/playground.js';
import { addQueue } from './cli/commands/queue.js';
import { addReproduce } from './cli/commands/reproduce.js';
import { addServe } from './cli/commands/serve.js';
import { addTrain } from './cli/commands/train.js';
import { addTrainDetector } from './cli/commands/train-detector.js';
import { addTune } from './cli/commands/tune.js';
import { addWorker } from './cli/commands/worker.js';
import { handleInterruptions, report } from './cli/exit.js';
import { examples } from './cli/options.js';
import { neutralise } from './display/neutralise.js';

/** A mistyped option is echoed, and may hold a server's address. */
const withoutPasswords = (message: string): string => message.replace(/(:\/\/[^\s:@/]*:)\S*@/g, '$1***@');

const program = new Command('toxspan')
  .description('Find the toxic words in a comment, or spans of your own.')
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: (message, write) => write(neutralise(withoutPasswords(message))) })
  .showHelpAfterError('Add --help for the options and examples.')
  .addHelpText(
    'after',
    examples(
      'toxspan detect "you are an idiot"',
      'toxspan evaluate tsd_test.csv --assume-toxic',
      'toxspan detect --help',
    ),
  );
for (const add of [
  addDetect,
  addEvaluate,
  addPlayground,
  addTune,
  addServe,
  addAudit,
  addTrain,
  addInspect,
  addTrainDetector,
  addConvert,
  addExport,
  addData,
  addReproduce,
  addQueue,
  addWorker,
])
  add(program);

handleInterruptions();
program.parseAsync().catch((error) => {
  process.exitCode = report(error);
  // Input that is still open would keep the process waiting.
  process.stdin.destroy();
});
