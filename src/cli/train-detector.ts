// toxspan train-detector: makes a compact detector like the embedded one.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Command } from 'commander';
import { OptionError } from '../common/errors.js';
import type { Predictor } from '../pipeline/model.js';
import { addDataOptions, type DataFlags, openData } from './data.js';
import { note } from './messages.js';
import { addTableOptions, examples, readOptions, type TableFlags, wholeNumber } from './options.js';
import { repeated } from './predictor.js';

interface Flags extends DataFlags, TableFlags {
  out: string;
  train?: string;
  teacher?: string[];
  vectors?: string;
  epochs: number;
  seed: number;
  overwrite?: boolean;
}

/** Words read from the top of a vector file. The rare ones only tell words from disguises. */
const VECTOR_WORDS = 150_000;

/** The teachers' outputs stay in the folder, since they take far longer than the training. */
async function openTeacher({ teacher, out }: Flags): Promise<Predictor | undefined> {
  if (!teacher) return undefined;
  const { rememberedModel } = await import('../storage/remembered.js');
  const { ensemble } = await import('../pipeline/ensemble.js');
  return ensemble(await Promise.all(teacher.map((folder) => rememberedModel(folder, join(out, '.outputs')))));
}

async function run(flags: Flags): Promise<void> {
  const { out, train, vectors, epochs, seed } = flags;
  if (existsSync(join(out, 'toxspan.json')))
    throw new OptionError(`${out} holds a pipeline's model; choose another folder`);
  if (existsSync(join(out, 'weights.safetensors')) && !flags.overwrite) {
    throw new OptionError(`${out} holds a model; choose another folder, or replace it by --overwrite`);
  }
  const { DETECTOR_SETS, everydaySamples, ownSamples, readDetectorData } = await import('../detector/training/data.js');
  const { trainDetector } = await import('../detector/training/train.js');
  const { fileAccess } = await import('../common/file-access.js');
  const { readWordVectors } = await import('../steps/encoders/word-vectors.js');
  const { readDataset } = await import('../datasets/read.js');
  const { writeFolderAtomic } = await import('../common/atomic.js');
  const own = train ? ownSamples(await readDataset(train, readOptions(flags))) : [];
  const reading = { source: vectors, maxWords: VECTOR_WORDS, lowercase: true, normalize: true };
  const pretrained = vectors ? await readWordVectors(fileAccess.lines(vectors), reading) : undefined;
  const teacher = await openTeacher(flags);
  const folder = await openData(DETECTOR_SETS, flags);
  note(teacher ? 'Reading the data, and asking the teacher about it' : 'Reading the data');
  const data = await readDetectorData(folder, teacher);
  const files = await trainDetector(
    { ...data, everyday: everydaySamples(), own },
    {
      ...{ pretrained, epochs, seed },
      notes: { vectors: vectors && basename(vectors), teachers: flags.teacher?.length ?? 0, ownTexts: own.length },
      onEpoch: (epoch, loss) => note(`Epoch ${epoch} of ${epochs}: loss ${loss.toFixed(4)}`),
    },
  );
  await writeFolderAtomic(out, files);
  note(`Saved the detector in ${out}. Check it with toxspan audit --model`);
}

export function addTrainDetector(program: Command): void {
  const command = program
    .command('train-detector')
    .description('train a compact detector like the embedded one, on the public data and your own')
    .requiredOption('--out <dir>', 'the folder for the detector')
    .option('--train <file>', 'your own labelled comments, to add; include civil ones, with no spans')
    .option('--teacher <dir>', 'a model from toxspan train, to distil; repeat it for an ensemble', repeated)
    .option('--vectors <file>', 'word vectors: a fastText .vec or GloVe text file, gzipped or not')
    .option('--epochs <n>', 'passes over the data', wholeNumber(1), 3)
    .option('--seed <n>', 'the same seed gives the same detector', wholeNumber(0), 1)
    .option('--overwrite', 'replace the detector in --out');
  addTableOptions(addDataOptions(command))
    .addHelpText(
      'after',
      examples(
        'toxspan train-detector --vectors glove.txt --out runs/detector',
        'toxspan train-detector --vectors glove.txt --train ours.jsonl --out runs/ours',
      ),
    )
    .action(async (flags: Flags) => {
      const { withFolderLock } = await import('../common/lock.js');
      await withFolderLock(flags.out, () => run(flags));
    });
}
