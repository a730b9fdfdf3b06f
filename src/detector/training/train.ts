// Makes a detector like the embedded one.
import type { Files } from '../../common/bytes.js';
import type { JsonObject } from '../../common/schema.js';
import { seededRandom } from '../../kernels/random.js';
import { saveDetector } from '../format.js';
import { Reader } from '../reader.js';
import { Scorer } from '../scorer.js';
import { withWindowNetwork } from '../window-network.js';
import { augmenter } from './augment.js';
import { chooseMode, UNCALIBRATED } from './calibrate.js';
import type { DetectorData } from './data.js';
import type { Pretrained } from './embedding.js';
import { type FitOptions, fitWeights } from './fit.js';
import { Pools } from './pools.js';
import { type Passage, passagesOf, type Sample } from './samples.js';
import { buildVocabulary } from './vocabulary.js';

/** The user's own comments are fewer and matter more, so each counts this often. */
const OWN_REPEATS = 3;
/** The everyday sentences are fewer still, and the only source of some words. */
const EVERYDAY_REPEATS = 8;

const repeat = (times: number, samples: Sample[] = []): Sample[] => Array.from({ length: times }, () => samples).flat();

export interface DetectorOptions extends Pick<FitOptions, 'epochs' | 'seed' | 'onEpoch'> {
  /** Its words join the dictionary, and its vectors say what they mean where the data does not. */
  pretrained?: Pretrained;
  /** Saved with the detector, to say how it was made. */
  notes?: JsonObject;
}

export async function trainDetector(data: DetectorData, options: DetectorOptions): Promise<Files> {
  const { pretrained, notes, epochs, seed, onEpoch } = options;
  const own = [...repeat(EVERYDAY_REPEATS, data.everyday), ...repeat(OWN_REPEATS, data.own)];
  const vocabulary = buildVocabulary({
    texts: [...data.rated, ...data.civil, ...own],
    pretrained: pretrained?.words,
    terms: data.terms.flatMap((term) => term.split(' ')),
  });
  const { dictionary } = vocabulary;
  const reader = new Reader(dictionary);
  const read = (samples: Sample[]): Passage[] => samples.flatMap((sample) => passagesOf(reader, sample));
  const [rated, civil, identity] = [[...data.rated, ...own], data.civil, data.identity].map(read);
  const madeUp = augmenter(new Pools(reader, rated, civil, seededRandom(seed, 1)), identity, data.terms, civil.length);
  const weights = await fitWeights({
    ...{ vocabulary, pretrained, epochs, seed, onEpoch },
    passages: () => [...rated, ...civil, ...madeUp()],
  });
  const raw = { ...weights, dictionary, anyText: UNCALIBRATED, toxicPost: UNCALIBRATED };
  const [anyText, toxicPost] = [false, true].map((assumeToxic) =>
    chooseMode(new Scorer(withWindowNetwork(raw)), assumeToxic, data.dev),
  );
  return saveDetector({ ...raw, anyText, toxicPost }, { epochs, seed, ...notes });
}
