#!/usr/bin/env node
// The toxspan command. Each command imports its heavy parts when it runs, so that start-up stays quick.
import { Command } from 'commander';
import { version } from '../package.json';
import { addAudit } from './cli/audit.js';
import { addConvert } from './cli/convert.js';
import { addData } from './cli/data.js';
import { addDetect } from './cli/detect.js';
import { addEvaluate } from './cli/evaluate.js';
import { handleInterruptions, report } from './cli/exit.js';
import { addExport } from './cli/export.js';
import { addInspect } from './cli/inspect.js';
import { examples } from './cli/options.js';
import { addPlayground } from './cli/playground.js';
import { addQueue } from './cli/queue.js';
import { addReproduce } from './cli/reproduce.js';
import { addServe } from './cli/serve.js';
import { addTrain } from './cli/train.js';
import { addTrainDetector } from './cli/train-detector.js';
import { addTune } from './cli/tune.js';
import { neutralise } from './research/report/neutralise.js';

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
])
  add(program);

handleInterruptions();
program.parseAsync().catch((error) => {
  process.exitCode = report(error);
  // Input that is still open would keep the process waiting.
  process.stdin.destroy();
});
