// Fine-tunes the accurate detector's transformer on a sample of the lessons.
import type { Backend } from '../../backends/backend.js';
import { type Random, shuffle } from '../../kernels/random.js';
import { pipeline } from '../../pipeline/builder.js';
import type { Model } from '../../pipeline/model.js';
import type { TrainingSettings } from '../../pipeline/training/settings.js';
import { transformer } from '../../steps/encoders/transformer/step.js';
import { WORD_SETTINGS, withHeads } from './heads.js';
import { isToxic, type Lesson } from './lessons.js';

/**
 * How many toxic and other lessons of each source are in a sample of the usual size. A source that has fewer is
 * repeated, a few times at most. Every style has both kinds, or the network would learn to tell the source.
 */
const SAMPLE: Record<string, [toxic: number, other: number]> = {
  rated: [6000, 2000],
  written: [5000, 7000],
  dynahate: [7000, 7000],
  edos: [6400, 8000],
  'measuring-hate-speech': [1800, 1800],
  'davidson-tweets': [1400, 1200],
  paradetox: [2400, 1600],
  hatemoji: [300, 300],
  'identity-templates': [700, 900],
  'wikipedia-talk': [80, 1800],
  goemotions: [0, 3400],
  pieces: [2400, 3200],
  disguised: [700, 400],
  frames: [2400, 1800],
  names: [0, 900],
  terms: [0, 1200],
};
const MOST_REPEATS = 3;

export const TRANSFORMER_SETTINGS: TrainingSettings = {
  ...WORD_SETTINGS,
  optimizer: 'adamw',
  learningRate: 1e-3,
  groupRates: { transformer: 1.5e-4 },
  batchSize: 40,
  epochs: 1,
  clip: 5,
  schedule: { name: 'linear', warmup: 0.05 },
};

/** `share` scales the usual sample. The lessons of any other source, such as a site's own, are all taken. */
export function sampleOf(lessons: readonly Lesson[], share: number, random: Random): Lesson[] {
  const taught = lessons.filter(({ attributes }) => Object.keys(attributes).length > 0);
  const sampled = Object.entries(SAMPLE).flatMap(([name, counts]) =>
    counts.flatMap((count, other) => {
      const pool = shuffle(
        taught.filter((lesson) => lesson.source === name && isToxic(lesson) === !other),
        random,
      );
      return Array.from(
        { length: Math.min(share * count, MOST_REPEATS * pool.length) },
        (_, i) => pool[i % pool.length],
      );
    }),
  );
  return [...sampled, ...taught.filter(({ source }) => !(source in SAMPLE))];
}

/** One pass over a sample is too little to overfit on, so there is no dropout. */
export const untrainedTransformer = (encoder: string, backend: Backend): Promise<Model> =>
  withHeads(pipeline().embed(transformer(encoder, { pooling: 'mean', dropout: 0 })))
    .backend(backend)
    .build();
