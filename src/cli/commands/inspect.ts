// toxspan inspect: says what a trained model is, and why a linear one tags a text as it does.
import type { Command } from 'commander';
import { OptionError } from '../../common/errors.js';
import type { InspectFlags } from '../inspect-report.js';
import { addTableOptions, examples, wholeNumber } from '../options.js';
import { writeOutput } from '../output.js';

async function run(folder: string, given: string[], flags: InspectFlags): Promise<void> {
  const texts = flags.text === undefined ? given : [...given, flags.text];
  if (texts.length > 0 && flags.input !== undefined) throw new OptionError('give either texts or --input, not both');
  const { inspection } = await import('../inspect-report.js');
  await writeOutput(inspection(folder, texts, flags));
}

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description("print a model's steps, labels and transitions, and the features that decide a linear model's tags")
    .argument('<dir>', "the model's folder")
    .argument('[text...]', 'each is one text to explain')
    .option('--text <text>', 'the same as a text after the folder')
    .option('--input <file>', 'explain the texts of a file, which can bring feature columns; - for standard input')
    .option('--top <n>', 'how many transitions to show, and how many features for each token', wholeNumber(1), 10)
    .option('--json', 'print a JSON object for the model, and then one for each text');
  addTableOptions(command)
    .addHelpText(
      'after',
      examples(
        'toxspan inspect runs/entities',
        'toxspan inspect runs/entities "Ada moved to London" --top 3',
        'toxspan inspect runs/chunks --input sentence.conll',
      ),
    )
    .action(run);
}
