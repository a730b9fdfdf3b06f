// toxspan train-detector: makes detectors like the shipped ones, or lets one go on learning from a site's own rows.

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type Command, Option } from 'commander';
import type { Backend } from '../../backends/backend.js';
import { BACKEND_NAMES, type BackendName } from '../../backends/load.js';
import { locate, OptionError, ToxspanError } from '../../common/errors.js';
import type { DetectorModel } from '../../detector/model.js';
import type { CorpusText } from '../../detector/training/corpus/types.js';
import type { Progress } from '../../detector/training/train.js';
import { note } from '../../display/messages.js';
import { addTableOptions, choice, examples, readOptions, type TableFlags, wholeNumber } from '../options.js';
import { repeated } from '../predictor.js';
import { threadsOption } from '../threads.js';
import { addDataOptions, type DataFlags, openData } from './data.js';

interface Flags extends DataFlags, TableFlags {
  out: string;
  train?: string;
  labelColumn?: string;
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

type Made = { fast: DetectorModel; accurate?: DetectorModel };

/** In --out, until the detector is saved. The same command takes the training up from there. */
const CHECKPOINTS = '.checkpoints';
/** In --out too. The teachers' outputs stay, since they take long and serve every later run. */
const OUTPUTS = '.outputs';
/** Words read from the top of a vector file. The rare ones only tell words from disguises. */
const VECTOR_WORDS = 400_000;

async function readOwn(flags: Flags): Promise<CorpusText[]> {
  if (flags.train === undefined) return [];
  const { readRows } = await import('../source.js');
  const { ownTexts } = await import('../../detector/training/own.js');
  const rows = [];
  for await (const row of readRows(flags.train, { ...readOptions(flags), requireSpans: false })) rows.push(row);
  if (rows.length === 0) throw new ToxspanError(`${flags.train} holds no rows`);
  return ownTexts(rows, flags.labelColumn);
}

/** Unless one is named, the quickest for a transformer. */
async function openBackend(flags: Flags): Promise<Backend> {
  const { backendFor, chosenBackend, startBackend } = await import('../../storage/steps.js');
  return startBackend((await chosenBackend(flags)) ?? (await backendFor([{ name: 'transformer', requires: 'ops' }])));
}

async function goOn(init: string, own: CorpusText[], flags: Flags, progress: Progress): Promise<DetectorModel> {
  const { loadDetectorModel } = await import('../../detector/format.js');
  const { adaptDetector } = await import('../../detector/training/adapt.js');
  const files = await (await import('../../storage/open.js')).detectorFiles(init);
  const model = locate(init, () => loadDetectorModel(files));
  const backend = model.transformer && (await openBackend(flags));
  return adaptDetector(model, own, { epochs: flags.epochs, seed: flags.seed, backend, ...progress });
}

async function trainAnew(own: CorpusText[], flags: Flags, progress: Progress): Promise<Made> {
  const { out, vectors, encoder: model, teacher, sample, epochs, seed } = flags;
  const { CORPUS_SETS } = await import('../../detector/training/corpus/index.js');
  const { readDetectorData } = await import('../../detector/training/data.js');
  const { trainDetectors } = await import('../../detector/training/train.js');
  const { fileAccess } = await import('../../common/file-access.js');
  const { readWordVectors } = await import('../../steps/encoders/word-vectors.js');
  const { openTeachers, trainingMemory } = await import('../../storage/detector-training.js');
  const folder = await openData(CORPUS_SETS, flags);
  const reading = { source: vectors, maxWords: VECTOR_WORDS, lowercase: true, normalize: true };
  const pretrained = vectors ? await readWordVectors(fileAccess.lines(vectors), reading) : undefined;
  const encoder = model ? { model, backend: await openBackend(flags), sample: sample / 100 } : undefined;
  const teachers =
    teacher && (await openTeachers(teacher, join(out, OUTPUTS), encoder?.backend ?? (await openBackend(flags))));
  note('Reading the data');
  const memory = trainingMemory(join(out, CHECKPOINTS));
  return trainDetectors(await readDetectorData(folder), own, {
    pretrained,
    encoder,
    teachers,
    memory,
    epochs,
    seed,
    ...progress,
  });
}

async function run(flags: Flags): Promise<void> {
  const { out, init, encoder, vectors, epochs, seed } = flags;
  if (existsSync(join(out, 'toxspan.json')))
    throw new OptionError(`${out} holds a pipeline's model; choose another folder`);
  if (existsSync(join(out, 'weights.safetensors')) && !flags.overwrite) {
    throw new OptionError(`${out} holds a model; choose another folder, or replace it by --overwrite`);
  }
  if (flags.train === undefined && (init ?? flags.labelColumn) !== undefined) {
    throw new OptionError(`${init ? '--init' : '--label-column'} needs --train, with the rows to learn from`);
  }
  const own = await readOwn(flags);
  const { show, stop } = (await import('../train-progress.js')).showTraining();
  const onStage = (stage: string): void => {
    stop();
    note(stage);
  };
  const progress = { onStage, onProgress: show };
  const made =
    init === undefined
      ? trainAnew(own, flags, progress)
      : goOn(init, own, flags, progress).then((fast): Made => ({ fast }));
  const { fast, accurate } = await made.finally(stop);

  const { saveDetector } = await import('../../detector/format.js');
  const { writeFolderAtomic } = await import('../../common/atomic.js');
  const [from, words] = [init, vectors].map((path) => path && basename(path));
  const notes = {
    epochs,
    seed,
    init: from,
    encoder,
    vectors: words,
    teachers: flags.teacher?.map((name) => (existsSync(name) ? basename(name) : name)),
    ownTexts: own.length,
  };
  if (accurate) await writeFolderAtomic(join(out, 'fast'), saveDetector(fast, notes));
  await writeFolderAtomic(out, saveDetector(accurate ?? fast, notes));
  await rm(join(out, CHECKPOINTS), { recursive: true, force: true });
  note(
    `Saved the detector in ${out}${accurate ? `, and a fast one in ${join(out, 'fast')}` : ''}. Check it with toxspan audit --model`,
  );
}

export function addTrainDetector(program: Command): void {
  const command = program
    .command('train-detector')
    .description('train a detector on the public data and your own, or let one go on learning from yours')
    .requiredOption('--out <dir>', 'the folder for the detector')
    .option('--train <file>', 'your own comments, with spans or a label for the whole text; include civil ones')
    .option(
      '--label-column <name>',
      'the column that says whether a comment is toxic, unless it is named toxic, toxicity, label, flagged, removed or abusive',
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
  addTableOptions(addDataOptions(command))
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
