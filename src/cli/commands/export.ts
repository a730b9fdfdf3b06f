// toxspan export: writes a model's fine-tuned transformer as a Hugging Face folder, or the model at another precision.
import type { Command } from 'commander';
import { OptionError } from '../../common/errors.js';
import { note } from '../../display/messages.js';
import { PRECISIONS, type Precision } from '../../pipeline/weights.js';
import { choice, examples } from '../options.js';

const TARGETS = ['huggingface', 'toxspan'] as const;

interface Flags {
  model: string;
  out: string;
  to: (typeof TARGETS)[number];
  precision?: Precision;
}

async function run({ model, out, to, precision }: Flags): Promise<void> {
  const { copyModel, exportModel } = await import('../../storage/export.js');
  if (to === 'toxspan') return note(`Wrote the model as ${await copyModel(model, out, precision)} to ${out}.`);
  if (precision === 'int8')
    throw new OptionError('--precision int8 needs --to toxspan; a Hugging Face folder holds float32');
  const { architecture, encoderOnly } = await exportModel(model, out);
  note(`Wrote ${architecture} to ${out}${encoderOnly ? `: the encoder alone, since ${encoderOnly}` : ''}.`);
}

export function addExport(program: Command): void {
  program
    .command('export')
    .description("write a model's transformer as a Hugging Face folder, or a smaller copy of a model")
    .requiredOption('--model <dir>', 'a trained model')
    .requiredOption('--out <dir>', 'the folder to write')
    .addOption(choice('--to <format>', 'the kind of folder', TARGETS).default('huggingface'))
    .addOption(choice('--precision <type>', "for --to toxspan; the model's own if left out", PRECISIONS))
    .addHelpText(
      'after',
      examples(
        'toxspan export --model runs/minilm --out minilm-hf',
        'toxspan export --model runs/minilm --to toxspan --precision int8 --out minilm-int8',
      ),
    )
    .action(run);
}
