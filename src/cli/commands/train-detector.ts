// toxspan train-detector: makes detectors like the shipped ones, or lets one go on learning from a site's own rows.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Command, Option } from 'commander';
import type { Backend } from '../../backends/backend.js';
import { BACKEND_NAMES, type BackendName } from '../../backends/load.js';
import { locate, OptionError } from '../../common/errors.js';
import type { DetectorModel, SavedDetector } from '../../detector/model.js';
import type { Progress } from '../../detector/training/train.js';
import { note, warn } from '../../display/messages.js';
import type { Decision } from '../../moderation/tuning/decisions.js';
import { addDecisionOptions, type DecisionFlags, openDecisions } from '../decisions.js';
import { addTableOptions, choice, examples, wholeNumber } from '../options.js';
import { writeOutput } from '../output.js';
import { refuseOverwriting } from '../overwriting.js';
import { repeated } from '../predictor.js';
import { threadsOption } from '../threads.js';
import { addDataOptions, type DataFlags, openData } from './data.js';

interface Flags extends DataFlags, DecisionFlags {
  out: string;
  train?: string;
  markup?: 'html' | 'markdown';
  init?: string;
  encoder?: string;
  sample: number;
  backend?: BackendName;
  threads?: number;
  teacher?: string[];
  vectors?: string;
  epochs: number;
  seed: number;
  overwrite?: boolean;
}

type Made = { fast: DetectorModel; accurate?: DetectorModel; figures?: string };

/** Unless one is named, the quickest for a transformer. */
async function openBackend(flags: Flags): Promise<Backend> {
  const { backendFor, chosenBackend, startBackend } = await import('../../storage/steps.js');
  return startBackend((await chosenBackend(flags)) ?? (await backendFor([{ name: 'transformer', requires: 'ops' }])));
}

async function openDetector(name: string): Promise<SavedDetector> {
  const { loadDetectorModel } = await import('../../detector/format.js');
  const files = await (await import('../../storage/open.js')).detectorFiles(name);
  return locate(name, () => loadDetectorModel(files));
}

/** `judge` tells whether their labels are the right way round. */
async function readOwn(file: string, flags: Flags, judge: SavedDetector): Promise<Decision[]> {
  const { checkDirection } = await import('../../moderation/tuning/decisions.js');
  const { analyser } = await import('../../moderation/tuning/retrain.js');
  const { rendered } = await import('../../detector/training/own.js');
  const { markup } = flags;
  const decisions = await openDecisions(file, flags);
  const rows = decisions.rows.map((row) => (markup ? locate(row.place ?? file, () => rendered(row, markup)) : row));
  await checkDirection({ ...decisions, rows }, analyser(judge));
  return rows;
}

async function goOn(model: SavedDetector, own: Decision[], flags: Flags, progress: Progress): Promise<Made> {
  const { doubtOf, renderRetrained, retrain } = await import('../../moderation/tuning/retrain.js');
  const backend = model.transformer && (await openBackend(flags));
  const retrained = await retrain(model, own, { epochs: flags.epochs, seed: flags.seed, backend, ...progress });
  const doubt = doubtOf(retrained);
  if (doubt) warn(doubt);
  return { fast: retrained.detector, figures: renderRetrained(retrained) };
}

async function trainAnew(own: Decision[], flags: Flags, progress: Progress): Promise<Made> {
  const { out, vectors, encoder, teacher: teachers, sample, epochs, seed } = flags;
  const { CORPUS_SETS } = await import('../../detector/training/corpus/index.js');
  const { ownTexts } = await import('../../detector/training/own.js');
  const { trainDetectorsIn } = await import('../../storage/detector-training.js');
  const recipe = { data: await openData(CORPUS_SETS, flags), vectors, encoder, teachers, sample, epochs, seed };
  return trainDetectorsIn(out, ownTexts(own), { ...recipe, backend: () => openBackend(flags), ...progress });
}

async function run(flags: Flags): Promise<void> {
  const { out, train, init, encoder, vectors, epochs, seed } = flags;
  const { checkDetectorFolder, saveDetectors } = await import('../../storage/detector-run.js');
  checkDetectorFolder(out, { overwrite: flags.overwrite, both: encoder !== undefined });
  refuseOverwriting('--out', join(out, 'words.txt'), { inputs: [train, vectors] });
  const idle = (['init', 'labelColumn', 'removed', 'markup'] as const).find((flag) => flags[flag] !== undefined);
  if (idle && train === undefined)
    throw new OptionError(`--${idle.replace('C', '-c')} needs --train, with the rows to learn from`);
  const model = init === undefined ? undefined : await openDetector(init);
  const own = train === undefined ? [] : await readOwn(train, flags, model ?? (await openDetector('fast')));
  const { show, stop } = (await import('../train-progress.js')).showTraining();
  const onStage = (stage: string): void => {
    stop();
    note(stage);
  };
  const progress = { onStage, onProgress: show };
  const made = await (model ? goOn(model, own, flags, progress) : trainAnew(own, flags, progress)).finally(stop);

  const [from, words] = [init, vectors].map((path) => path && basename(path));
  const teachers = flags.teacher?.map((name) => (existsSync(name) ? basename(name) : name));
  await saveDetectors(out, made, { epochs, seed, init: from, encoder, vectors: words, teachers, ownTexts: own.length });
  if (made.figures) await writeOutput([made.figures]);
  note(
    `Saved the detector in ${out}${made.accurate ? `, and a fast one in ${join(out, 'fast')}` : ''}. Check it with toxspan audit --model`,
  );
}

export function addTrainDetector(program: Command): void {
  const command = program
    .command('train-detector')
    .description('train a detector on the public data and your own, or let one go on learning from yours')
    .requiredOption('--out <dir>', 'the folder for the detector')
    .option('--train <file>', "the review page's file, or any comments with decisions or spans")
    .addOption(
      choice('--markup <language>', 'learn each text as it is shown once it is rendered', ['html', 'markdown']),
    )
    .addOption(
      new Option('--init <detector>', 'go on from fast, accurate or a folder; this needs no public data').conflicts([
        'encoder',
        'teacher',
        'vectors',
      ]),
    )
    .option(
      '--encoder <model>',
      'a pretrained transformer, to make an accurate detector and distil the fast one from it',
    )
    .option(
      '--sample <percent>',
      'of the usual sample of the corpus that the transformer is trained on',
      wholeNumber(1),
      100,
    )
    .addOption(
      choice('--backend <name>', 'what trains the transformer; the fastest installed one if left out', BACKEND_NAMES),
    )
    .addOption(threadsOption())
    .option(
      '--teacher <model>',
      'accurate, or a folder or hub model that marks words or classifies English texts; may be repeated',
      repeated,
    )
    .option('--vectors <file>', 'word vectors: a fastText .vec or GloVe text file, gzipped or not')
    .option('--epochs <n>', "the compact network's passes over the data", wholeNumber(1), 3)
    .option('--seed <n>', 'the same seed gives the same detector', wholeNumber(0), 1)
    .option('--overwrite', 'replace the detector in --out');
  addTableOptions(addDataOptions(addDecisionOptions(command)))
    .addHelpText(
      'after',
      examples(
        'toxspan train-detector --vectors glove.txt --out runs/detector',
        'toxspan train-detector --init fast --train ours.csv --out runs/ours',
      ),
    )
    .action(async (flags: Flags) => {
      const { withFolderLock } = await import('../../common/lock.js');
      await withFolderLock(flags.out, () => run(flags));
    });
}
