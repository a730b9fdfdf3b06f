// Lets a trained detector go on learning from a site's own rows. It needs no public data: the model-written texts are
// mixed in, with the detector's own outputs as their targets, so that it keeps what it knew. Its calibration stays.
import type { Backend } from '../../backends/backend.js';
import { OptionError } from '../../common/errors.js';
import { seededRandom, shuffle } from '../../kernels/random.js';
import { openTransformer } from '../any.js';
import type { DetectorModel } from '../format.js';
import { type CompactWeights, compactNetwork, ngramRows } from '../networks/compact.js';
import type { RawOutputs } from '../networks/outputs.js';
import { Dictionary, SOUGHT } from '../reading/dictionary.js';
import { Reader } from '../reading/reader.js';
import type { CorpusText } from './corpus/types.js';
import { taught, teacherOutputs } from './distill.js';
import { fitCompact } from './fit-compact.js';
import { TRANSFORMER_SETTINGS } from './fit-transformer.js';
import { exampleOf } from './heads.js';
import { type Lesson, lessonsOf } from './lessons.js';
import type { DetectorOptions } from './train.js';
import { countUsage } from './usage.js';
import { writtenTexts } from './written/index.js';

/** A site's rows are repeated until they are this many, and the transformer is reminded of as many written ones. */
const ENOUGH = 1000;

/** The site's own words get vectors, which start as those of their spelling, so no score changes yet. */
function withWords({ dictionary, compact }: DetectorModel, own: readonly CorpusText[]): [Dictionary, CompactWeights] {
  const { width } = compact.sizes;
  const core = compact.vectors.length / width;
  const reader = new Reader(dictionary);
  const isNew = (word: string): boolean =>
    /^[a-z]{2,20}$/.test(word) && reader.read(word).every(({ id }) => id < 0 || id >= core);
  const added = new Map([...countUsage(own)].filter(([word, { count }]) => count > 1 && isNew(word)));
  const words = [...new Set([...dictionary.words.slice(0, core), ...added.keys(), ...dictionary.words.slice(core)])];
  const rudeness = (word: string): number => {
    const share = 100 * (added.get(word)?.share ?? 0);
    return share >= SOUGHT && word.length > 2 ? share : (dictionary.rudeness[dictionary.id(word)] ?? 0);
  };
  const vectors = new Int8Array((core + added.size) * width);
  vectors.set(compact.vectors);
  for (const [i, rows] of [...added.keys()].map(ngramRows).entries()) {
    for (let k = 0; k < width; k++)
      vectors[(core + i) * width + k] = Math.round(
        rows.reduce((sum, row) => sum + compact.ngrams[row * width + k], 0) / rows.length,
      );
  }
  const english = Int8Array.from(words, (word) => dictionary.english[dictionary.id(word)] ?? 0);
  return [new Dictionary(words, Int8Array.from(words, rudeness), english), { ...compact, vectors }];
}

export async function adaptDetector(
  model: DetectorModel,
  own: readonly CorpusText[],
  {
    epochs,
    seed,
    backend,
    onStage,
    onProgress,
  }: Omit<DetectorOptions, 'encoder' | 'pretrained'> & { backend?: Backend },
): Promise<DetectorModel> {
  if (!model.attributes) throw new OptionError('a detector of format 1 has no head for the whole text to go on from');
  const [dictionary, start] = withWords(model, own);
  const reader = new Reader(dictionary);
  const read = (rows: readonly CorpusText[]): Lesson[] => rows.flatMap((row) => lessonsOf(reader, new Map(), row));
  const lessons = read(own);
  const site = Array<Lesson[]>(Math.ceil(ENOUGH / Math.max(1, lessons.length)))
    .fill(lessons)
    .flat();
  const written = shuffle(read(writtenTexts()), seededRandom(seed));
  const kept = (lesson: Lesson, outputs: RawOutputs): Lesson =>
    taught({ ...lesson, targets: 'none', attributes: {} }, outputs);

  onStage('Training the compact network');
  const before = compactNetwork(start);
  const core = start.vectors.length / start.sizes.width;
  const priors = {
    features: { data: new Float32Array(core), shape: [core, 1] },
    spellings: Array(core).fill(undefined),
    frequent: () => true,
  };
  const reminders = written.map((lesson) => kept(lesson, before(lesson.words)));
  const { weights: compact } = await fitCompact(dictionary, priors, [...site, ...reminders], {
    start,
    epochs,
    seed,
    onProgress,
  });
  if (!model.transformer) return { ...model, dictionary, compact };

  onStage('Fine-tuning the transformer');
  const transformer = openTransformer(model.transformer.files, backend);
  const some = written.slice(0, ENOUGH);
  const outputs = await teacherOutputs(transformer, dictionary, some);
  const examples = [...site, ...some.map((lesson, i) => kept(lesson, outputs[i]))].map((lesson) =>
    exampleOf(dictionary, lesson),
  );
  await transformer.train(examples, {
    ...TRANSFORMER_SETTINGS,
    learningRate: 2e-4,
    groupRates: { transformer: 3e-5 },
    seed,
    onProgress,
  });
  return {
    ...model,
    dictionary,
    compact,
    transformer: { ...model.transformer, files: transformer.save({ precision: 'int8' }) },
  };
}
