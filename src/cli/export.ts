// toxspan export: writes a model's fine-tuned transformer as a Hugging Face folder.
import type { Command } from 'commander';
import { note } from './messages.js';
import { examples } from './options.js';

async function run({ model, out }: { model: string; out: string }): Promise<void> {
  const { exportModel } = await import('../storage/export.js');
  const { architecture, encoderOnly } = await exportModel(model, out);
  note(`Wrote ${architecture} to ${out}${encoderOnly ? `: the encoder alone, since ${encoderOnly}` : ''}.`);
}

export function addExport(program: Command): void {
  program
    .command('export')
    .description("write a model's fine-tuned transformer as a Hugging Face folder")
    .requiredOption('--model <dir>', 'a trained model that has a transformer')
    .requiredOption('--out <dir>', 'the folder to write')
    .addHelpText('after', examples('toxspan export --model runs/minilm --out minilm-hf'))
    .action(run);
}
