// toxspan train
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../backends/load.js';
import { OptionError } from '../common/errors.js';
import type { ReadOptions } from '../datasets/types.js';
import { override, type PipelineConfig } from '../pipeline/config.js';
import { distill } from '../pipeline/distill.js';
import { composePreset, PRESET_NAMES, type PresetName } from '../pipeline/presets.js';
import type { Example } from '../spans/types.js';
import { overrideFromFile } from '../storage/config-file.js';
import { openSystem } from '../storage/open.js';
import { note } from './messages.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags, wholeNumber } from './options.js';
import { writeOutput } from './output.js';
import { refuseOverwriting } from './overwriting.js';
import { repeated } from './predictor.js';
import { type SkipFlags, Skipper, skipOption } from './skipping.js';
import { showTraining } from './train-progress.js';

interface TrainFlags extends TableFlags, SkipFlags {
  preset: PresetName;
  train?: string;
  dev?: string;
  out?: string;
  config?: string;
  encoder?: string;
  vectors?: string;
  teacher?: string[];
  unlabelled?: string;
  seed?: number;
  epochs?: number;
  backend?: BackendName;
  resume?: boolean;
  overwrite?: boolean;
  checkpointEvery?: number;
  printConfig?: boolean;
}

/** The preset, then the flags that add steps, then the config file, then the flags that set values. */
async function configOf(flags: TrainFlags): Promise<PipelineConfig> {
  const { encoder, vectors, backend } = flags;
  let config = composePreset(flags.preset, { encoder, vectors, onnx: backend === 'onnx' });
  if (flags.config) config = await overrideFromFile(config, flags.config);
  return override(config, { training: { seed: flags.seed, epochs: flags.epochs, softTargets: flags.teacher && true } });
}

async function readExamples(
  path: string,
  flags: TrainFlags,
  options: ReadOptions & { requireSpans?: boolean } = readOptions(flags),
): Promise<Example[]> {
  const skipper = new Skipper(flags);
  const examples: Example[] = [];
  for await (const { text, spans = [], tokens } of skipper.summed(skipper.read(path, options))) {
    examples.push(tokens ? { text, spans, tokens } : { text, spans });
  }
  return examples;
}

/** With a teacher, the examples and the unlabelled texts get its probabilities as targets. */
async function taught(gold: Example[], flags: TrainFlags): Promise<Example[]> {
  if (!flags.teacher) return gold;
  const teacher = await openSystem({ model: flags.teacher });
  const texts: (Example | string)[] = [...gold];
  if (flags.unlabelled) {
    const { textColumn, onWarning } = readOptions(flags);
    for (const { text } of await readExamples(flags.unlabelled, flags, { textColumn, onWarning, requireSpans: false }))
      texts.push(text);
  }
  note(`The teacher labels ${texts.length} texts`);
  return distill(teacher, texts);
}

async function train(flags: TrainFlags): Promise<void> {
  if (flags.unlabelled && !flags.teacher) throw new OptionError('--unlabelled needs a --teacher to label it');
  const config = await configOf(flags);
  if (flags.printConfig) return writeOutput([`${JSON.stringify(config, null, 2)}\n`]);
  if (!flags.train || !flags.out) throw new OptionError(`train needs ${flags.train ? '--out DIR' : '--train FILE'}`);
  refuseOverwriting('--out', flags.out, { models: flags.teacher });
  refuseOverwriting('--out', join(flags.out, 'log.jsonl'), { inputs: [flags.train, flags.dev, flags.unlabelled] });
  const { buildModel, trainInFolder } = await import('../storage/training-folder.js');
  const model = await buildModel(config, flags.backend);
  const training = await taught(await readExamples(flags.train, flags), flags);
  const dev = flags.dev ? await readExamples(flags.dev, flags) : undefined;
  const progress = showTraining();
  const { best } = await trainInFolder(model, training, flags.out, {
    dev,
    existing: flags.resume ? 'resume' : flags.overwrite ? 'overwrite' : 'refuse',
    interval: flags.checkpointEvery,
    onProgress: progress.show,
  }).finally(progress.stop);
  note(`Saved the model of epoch ${best.epoch} in ${flags.out}`);
}

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('train a model on labelled spans')
    .addOption(choice('--preset <name>', 'the pipeline to train', PRESET_NAMES).default('linear'))
    .option('--train <file>', 'the training examples: SemEval CSV, JSON Lines, CoNLL, or a folder of such files')
    .option('--dev <file>', 'examples that pick the best epoch (default: keep the last)')
    .option('--out <dir>', 'the folder for the model, its log and its checkpoint')
    .option('--config <file>', "JSON that overrides any of the preset's values")
    .option('--encoder <name>', 'a pretrained transformer: its name on the Hugging Face hub, or a folder')
    .option('--vectors <file>', 'word vectors: a fastText .vec or GloVe text file, gzipped or not')
    .option('--teacher <dir>', 'a trained model to distil; repeat it for an ensemble', repeated)
    .option('--unlabelled <file>', 'more texts, for the teacher to label')
    .option('--seed <n>', 'the same seed gives the same model (default: 1)', wholeNumber(0))
    .option('--epochs <n>', "passes over the data (default: the preset's)", wholeNumber(1))
    .addOption(choice('--backend <name>', 'default: the best installed one that the preset needs', BACKEND_NAMES))
    .option('--resume', 'go on from the checkpoint in --out, if there is one')
    .addOption(new Option('--overwrite', 'replace the run in --out').conflicts('resume'))
    .option('--checkpoint-every <seconds>', 'the time between checkpoints (default: 300)', wholeNumber(0))
    .addOption(skipOption())
    .option('--print-config', 'print the config, and train nothing');
  addTableOptions(command)
    .addHelpText(
      'after',
      examples(
        'toxspan train --preset linear --train train.csv --dev dev.csv --out runs/linear',
        'toxspan train --preset tagger --encoder roberta-base --train train.csv --dev dev.csv --out runs/roberta --resume',
        'toxspan train --preset biaffine --print-config > config.json',
      ),
    )
    .action(train);
}
