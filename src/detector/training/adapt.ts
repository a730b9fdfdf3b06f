// Lets a trained detector go on learning from a site's own rows. It needs no public data: the model-written texts are
// mixed in, with the detector's own outputs as their targets, so that it keeps what it knew. Its calibration stays.
import type { Backend } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { seededRandom, shuffle } from '../../kernels/random.js';
import type { Model } from '../../pipeline/model.js';
import { savedTransformer } from '../../pipeline/saving/transformer.js';
import type { TrainingExample } from '../../pipeline/training/data.js';
import { networkOf, openTransformer } from '../any.js';
import type { DetectorModel, SavedDetector } from '../model.js';
import { type CompactWeights, ngramRows } from '../networks/compact.js';
import { Dictionary, SOUGHT } from '../reading/dictionary.js';
import { Reader } from '../reading/reader.js';
import type { CorpusText } from './corpus/types.js';
import { askerOf, taught } from './distill.js';
import { exampleOf } from './examples.js';
import { fitCompact } from './fit-compact.js';
import { TRANSFORMER_SETTINGS, untrainedTransformer } from './fit-transformer.js';
import { type Lesson, lessonsOf } from './lessons.js';
import type { DetectorOptions } from './train.js';
import { countUsage } from './usage.js';
import { isHeldOut, writtenTexts } from './written/index.js';

/** A site's rows are repeated until they are this many. */
const ENOUGH = 1000;
/** The written texts that each network is reminded of. */
const REMINDERS = { compact: 6000, transformer: 1000 };

/** The site's own words get vectors, which start as those of their spelling, so no score changes yet. */
function withWords(
  dictionary: Dictionary,
  compact: CompactWeights,
  own: readonly CorpusText[],
): [Dictionary, CompactWeights] {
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
  for (const [i, rows] of [...added.keys()].map((word) => ngramRows(word, compact.sizes)).entries()) {
    for (let k = 0; k < width; k++)
      vectors[(core + i) * width + k] = Math.round(
        rows.reduce((sum, row) => sum + compact.ngrams[row * width + k], 0) / rows.length,
      );
  }
  const english = Int8Array.from(words, (word) => dictionary.english[dictionary.id(word)] ?? 0);
  return [new Dictionary(words, Int8Array.from(words, rudeness), english), { ...compact, vectors }];
}

/** The saved model, unless it has other heads than a detector trains today. Its encoder then gets a new one. */
async function trainable(files: Files, backend: Backend): Promise<{ model: Model; learningRate: number }> {
  const model = openTransformer(files, backend);
  if (model.network.plan.head.name === 'word-head') return { model, learningRate: 2e-3 };
  const read = await savedTransformer({ modelFile: async (_, name) => files[name] }, 'the detector');
  const encoder: Files = {};
  for (const name of ['config.json', 'tokenizer.json', 'model.safetensors'])
    encoder[name] = (await read?.(name)) as Uint8Array;
  return { model: await untrainedTransformer('detector', encoder, backend, async () => encoder), learningRate: 1e-2 };
}

export interface AdaptOptions extends Pick<DetectorOptions, 'epochs' | 'seed' | 'onStage' | 'onProgress'> {
  /** For a detector that has a transformer. */
  backend?: Backend;
}

export async function adaptDetector(
  model: SavedDetector,
  own: readonly CorpusText[],
  { epochs, seed, backend, onStage, onProgress }: AdaptOptions,
): Promise<DetectorModel> {
  const read = (dictionary: Dictionary, rows: readonly CorpusText[]): Lesson[] => {
    const reader = new Reader(dictionary);
    return rows.flatMap((row) => lessonsOf(reader, new Map(), row));
  };
  const examplesWith = async (dictionary: Dictionary, count: number): Promise<TrainingExample[]> => {
    const known = writtenTexts().filter(
      ({ group, language = 'en' }) => !isHeldOut(group) && model.languages.includes(language),
    );
    const rows = shuffle(known, seededRandom(seed))
      .slice(0, count)
      .map(({ text, source }) => ({ text, source, attributes: {} }));
    const said = await taught(read(model.dictionary, rows), askerOf(networkOf(model, backend)));
    // New words change the ids of those after them.
    const idOf = (id: number): number => dictionary.id(model.dictionary.words[id]);
    const reminders = said.map((lesson) => ({
      ...lesson,
      words: lesson.words.map((word) => ({ ...word, id: idOf(word.id) })),
    }));
    const lessons = read(dictionary, own);
    const site = Array<Lesson[]>(Math.ceil(ENOUGH / Math.max(1, lessons.length)))
      .fill(lessons)
      .flat();
    return [...site, ...reminders].map((lesson) => exampleOf(dictionary, [lesson]));
  };

  if (model.transformer) {
    onStage('Fine-tuning the transformer');
    const examples = await examplesWith(model.dictionary, REMINDERS.transformer);
    const { model: transformer, learningRate } = await trainable(model.transformer, backend as Backend);
    await transformer.train(examples, {
      ...TRANSFORMER_SETTINGS,
      learningRate,
      batchSize: 16,
      groupRates: { transformer: 3e-5 },
      seed,
      onProgress,
    });
    return { ...model, transformer: transformer.save({ precision: 'int8' }) };
  }

  onStage('Training the compact network');
  const [dictionary, start] = withWords(model.dictionary, model.compact as CompactWeights, own);
  const core = start.vectors.length / start.sizes.width;
  const priors = {
    features: { data: new Float32Array(core), shape: [core, 1] },
    spellings: Array(core).fill(undefined),
    frequent: () => true,
  };
  const examples = await examplesWith(dictionary, REMINDERS.compact);
  const compact = await fitCompact(priors, examples, { start, epochs, seed, onProgress });
  return { ...model, dictionary, compact };
}
