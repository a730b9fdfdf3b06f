// Fits a detector's weights to passages.

import { seededRandom, shuffle } from '../../kernels/random.js';
import { Optimizer } from '../../pipeline/training/optimizer.js';
import { parseSettings } from '../../pipeline/training/settings.js';
import type { DetectorModel } from '../format.js';
import {
  Activations,
  ANY_TEXT,
  addFlags,
  FIRST_LABEL,
  forward,
  type Layers,
  OUTPUTS,
  REACH,
  SHAPES,
  WIDTH,
} from '../network.js';
import { MAX_PASSAGE } from '../passages.js';
import { FLAGS, PUNCTUATION } from '../word.js';
import { backward } from './backward.js';
import { Embedding, type Pretrained, randomParameter } from './embedding.js';
import { wordLoss } from './loss.js';
import type { Passage } from './samples.js';
import type { Vocabulary } from './vocabulary.js';

const BATCH = 32;
const RATES = {
  learningRate: 0.006,
  groupRates: { own: 0.01, ngrams: 0.02, projection: 0.01 },
};
/** How often a word is read by its spelling alone, and how often without its own row. */
const DROPOUT = { unknown: 0.06, own: 0.2 };

export interface FitOptions {
  vocabulary: Vocabulary;
  pretrained?: Pretrained;
  epochs: number;
  seed: number;
  passages(): Passage[];
  onEpoch(epoch: number, loss: number): void;
}

export async function fitWeights(
  options: FitOptions,
): Promise<Pick<DetectorModel, 'vectors' | 'ngrams' | 'step' | 'layers'>> {
  const { vocabulary, pretrained, epochs, seed } = options;
  const random = seededRandom(seed);
  const embedding = new Embedding(vocabulary, pretrained, random);
  const dense = Object.entries(SHAPES).map(([name, shape]) =>
    randomParameter(name, shape, shape.length > 1 && name !== 'flags' ? shape[1] ** -0.5 : 0, random),
  );
  const layers = Object.fromEntries(dense.map(({ name, data }) => [name, data])) as Layers;
  const sums = Object.fromEntries(dense.map(({ name, data }) => [name, new Float32Array(data.length)])) as Layers;
  layers.outputBias.fill(-3, ANY_TEXT, FIRST_LABEL);
  const settings = parseSettings('fit', { optimizer: 'adamw', weightDecay: 0.02, ...RATES });
  const optimizer = new Optimizer([...dense, ...embedding.parameters], settings);
  const [values, slopes] = [new Activations(MAX_PASSAGE), new Activations(MAX_PASSAGE)];

  const learn = (passage: Passage): number => {
    const { words } = passage;
    values.vectors.fill(0, 0, (words.length + 2 * REACH) * WIDTH);
    const slots = words.map(({ id, key, flags }, word) => {
      const draw = flags & PUNCTUATION ? 1 : random();
      const slot = embedding.slot(
        draw < DROPOUT.unknown ? -1 : id,
        key,
        draw > DROPOUT.own || vocabulary.counts[id] > 1000,
      );
      values.vectors.set(slot.vector, (word + REACH) * WIDTH);
      addFlags(layers, flags, values.vectors, (word + REACH) * WIDTH);
      return slot;
    });
    forward(layers, values, words.length);
    slopes.outputs.fill(0, 0, words.length * OUTPUTS);
    const loss = words.reduce(
      (sum, word, i) => sum + wordLoss(word, passage, values.outputs, slopes.outputs, i * OUTPUTS),
      0,
    );
    backward(layers, sums, values, slopes, words.length);
    slots.forEach(({ slope }, word) => {
      const at = (word + REACH) * WIDTH;
      for (let i = 0; i < WIDTH; i++) slope[i] += slopes.vectors[at + i];
      for (let flag = 0; flag < FLAGS; flag++) {
        if ((words[word].flags >> flag) & 1)
          for (let i = 0; i < WIDTH; i++) sums.flags[flag * WIDTH + i] += slopes.vectors[at + i];
      }
    });
    return loss;
  };

  for (let epoch = 0, step = 0; epoch < epochs; epoch++) {
    const passages = shuffle(options.passages(), random);
    let loss = 0;
    for (let first = 0; first < passages.length; first += BATCH) {
      for (const passage of passages.slice(first, first + BATCH)) loss += learn(passage);
      embedding.collect();
      for (const parameter of dense) {
        parameter.addGradient(sums[parameter.name as keyof Layers]);
        sums[parameter.name as keyof Layers].fill(0);
      }
      optimizer.update(++step, BATCH, 1 - (epoch + first / passages.length) / epochs);
      // Lets a signal in.
      if (step % 50 === 0) await new Promise((resume) => setTimeout(resume));
    }
    options.onEpoch(epoch + 1, loss / passages.length);
  }
  return { ...embedding.quantize(), layers };
}
