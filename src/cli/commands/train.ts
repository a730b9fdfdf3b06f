// toxspan train
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { BACKEND_NAMES } from '../../backends/load.js';
import { OptionError, ToxspanError } from '../../common/errors.js';
import type { ReadOptions } from '../../datasets/types.js';
import { note } from '../../display/messages.js';
import { configColumns } from '../../pipeline/columns.js';
import { distill } from '../../pipeline/distill.js';
import type { Input } from '../../pipeline/documents.js';
import { PRESET_NAMES } from '../../pipeline/presets.js';
import type { Example } from '../../spans/types.js';
import { latestCheckpoint } from '../../storage/checkpoint-folder.js';
import { readJsonFile } from '../../storage/config-file.js';
import { openSystem } from '../../storage/open.js';
import { configOf, type RunChoice } from '../../storage/run-config.js';
import { chosenBackend } from '../../storage/steps.js';
import { columnsOfModel } from '../feature-columns.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags, wholeNumber } from '../options.js';
import { writeOutput } from '../output.js';
import { refuseOverwriting } from '../overwriting.js';
import { repeated } from '../predictor.js';
import { type SkipFlags, Skipper, skipOption } from '../skipping.js';
import { threadsOption } from '../threads.js';
import { checkInitFlags, describeStart } from '../train-init.js';
import { showTraining } from '../train-progress.js';

interface TrainFlags extends RunChoice, TableFlags, SkipFlags {
  train?: string;
  dev?: string;
  config?: string;
  unlabelled?: string;
  threads?: number;
  overwrite?: boolean;
  checkpointEvery?: number;
  printConfig?: boolean;
}

/** Unlike a score, training gains from a second annotator's opinion. */
const readGold = (path: string, flags: TrainFlags): Promise<Example[]> =>
  readExamples(path, { annotator: 'all', ...flags });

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
  const texts: (Example | Input)[] = [...gold];
  if (flags.unlabelled) {
    const { textColumn, featureColumns, offsets, onWarning } = readOptions(flags);
    const options = { textColumn, featureColumns, offsets, onWarning, requireSpans: false };
    for (const { text, tokens } of await readExamples(flags.unlabelled, flags, options)) texts.push({ text, tokens });
  }
  note(`The teacher labels ${texts.length} texts`);
  const examples = await distill(teacher, texts);
  const allLabelled = (rows: Example[]): boolean => rows.every(({ spans }) => spans.every(({ label }) => label));
  if (gold.some(({ spans }) => spans.length > 0) && allLabelled(gold) && !allLabelled(examples)) {
    throw new ToxspanError(`the spans of ${flags.train} have labels, but the teacher finds spans that have none`);
  }
  return examples;
}

/** The flags, with every feature column that the config or a teacher reads. */
async function withNeededColumns(flags: TrainFlags): Promise<TrainFlags> {
  const ofTeachers = await Promise.all((flags.teacher ?? []).map(columnsOfModel));
  const columns = new Set([...configColumns(await configOf(flags)), ...ofTeachers.flat()]);
  return { ...flags, featureColumns: [...columns].join() || undefined };
}

async function printConfig(flags: TrainFlags, reading: TrainFlags): Promise<void> {
  const gold = flags.train ? await readGold(flags.train, reading) : [];
  const config = await configOf(flags, gold);
  return writeOutput([`${JSON.stringify(config, null, 2)}\n`]);
}

async function train(flags: TrainFlags, command: Command): Promise<void> {
  checkInitFlags(flags, command);
  if (flags.unlabelled && !flags.teacher) throw new OptionError('--unlabelled needs a --teacher to label it');
  if (flags.config) flags.configFile = { path: flags.config, changes: await readJsonFile(flags.config) };
  const reading = await withNeededColumns(flags);
  if (flags.printConfig) return printConfig(flags, reading);
  if (!flags.train || !flags.out) throw new OptionError(`train needs ${flags.train ? '--out DIR' : '--train FILE'}`);
  refuseOverwriting('--out', flags.out, { models: flags.teacher });
  refuseOverwriting('--out', join(flags.out, 'log.jsonl'), { inputs: [flags.train, flags.dev, flags.unlabelled] });
  const { buildModel, trainInFolder } = await import('../../storage/training-folder.js');
  const gold = await readGold(flags.train, reading);
  const dev = flags.dev ? await readExamples(flags.dev, reading) : undefined;
  const model = await buildModel(await configOf(flags, gold), await chosenBackend(flags), { init: flags.init });
  // A teacher may take hours, so a pretrained model that cannot be read must fail before it starts.
  if (flags.teacher && !(flags.resume && (await latestCheckpoint(flags.out)) > 0)) await model.checkPretrained();
  const training = await taught(gold, reading);
  if (flags.init) note(describeStart(flags.init, model.labels, training));
  const progress = showTraining();
  const { best } = await trainInFolder(model, training, flags.out, {
    dev,
    addLabels: flags.init !== undefined,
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
    .option('--init <dir>', 'go on from a trained model, in place of a preset; the data may bring new labels')
    .option('--encoder <name>', "a transformer: a Hugging Face name or folder, a trained model's folder, or accurate")
    .option('--vectors <file>', 'word vectors: a fastText, word2vec or GloVe text file, gzipped or not')
    .option('--teacher <dir>', 'a trained model to distil; repeat it for an ensemble', repeated)
    .option('--unlabelled <file>', 'more texts, for the teacher to label')
    .option('--seed <n>', 'the same seed gives the same model (default: 1)', wholeNumber(0))
    .option('--epochs <n>', "passes over the data (default: the preset's)", wholeNumber(1))
    .option(
      '--batch-size <texts>',
      "the texts in one pass, which decide its memory (default: the preset's)",
      wholeNumber(1),
    )
    .option('--accumulate <passes>', 'the passes whose gradients make one update (default: 1)', wholeNumber(1))
    .addOption(choice('--backend <name>', 'default: the best installed one that the preset needs', BACKEND_NAMES))
    .addOption(threadsOption())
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
        'toxspan train --preset linear --train train.txt --feature-columns 2 --out runs/chunks',
        'toxspan train --preset tagger --encoder roberta-base --train train.csv --dev dev.csv --out runs/roberta --resume',
        'toxspan train --init runs/linear --train more.csv --epochs 2 --out runs/more',
        'toxspan train --preset biaffine --print-config > config.json',
      ),
    )
    .action(train);
}
