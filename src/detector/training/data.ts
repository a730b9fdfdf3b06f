// Gathers a detector's training and development data from the public sets.
import { join } from 'node:path';
import { readCivil } from '../../datasets/civil.js';
import { readIdentity } from '../../datasets/identity.js';
import { readRatedPosts, strictExample } from '../../datasets/ratings.js';
import { readDataset } from '../../datasets/read.js';
import { averageOpinions } from '../../decoding/average.js';
import type { Predictor } from '../../pipeline/model.js';
import type { Development } from './calibrate.js';
import { sample } from './corpus/hash.js';
import { type Corpus, readCorpus } from './corpus/index.js';
import { NAMES } from './corpus/names.js';
import { thinned } from './corpus/templates.js';
import type { CorpusText } from './corpus/types.js';

/** A teacher's part in the targets of a rated post's words. */
const TEACHER_WEIGHT = 0.6;
/** Development texts of each source that the attributes are calibrated on. */
const PER_SOURCE = 400;

export interface DetectorData extends Pick<Corpus, 'train' | 'lexicon' | 'names'> {
  /** Identity terms. */
  terms: string[];
  dev: Omit<Development, 'lessons'> & { texts: CorpusText[] };
}

export async function developmentOf(folder: string, { dev }: Pick<Corpus, 'dev'>): Promise<DetectorData['dev']> {
  const trial = await readDataset(join(folder, 'semeval2021', 'tsd_trial.csv'));
  const identity = thinned(
    (await readIdentity(folder)).dev.filter(({ toxic }) => !toxic),
    1000,
  );
  // ConvAbuse stands for a site that a detector has never seen, so not even a curve is fitted to it.
  const sources = [...new Set(dev.map(({ source }) => source))].filter((source) => source !== 'convabuse');
  return {
    // Trial is labelled loosely, so its posts count a second time as most of their raters marked them.
    posts: [...trial, ...(await readRatedPosts(folder)).trial.map(strictExample)],
    harmless: [
      { texts: (await readCivil(folder)).dev, most: 0.009 },
      { texts: identity.map(({ text }) => text), most: 0.01 },
      { texts: NAMES.dev.map((name) => `Thanks, ${name}!`), most: 0.002 },
    ],
    texts: sources.flatMap((name) =>
      sample(
        dev.filter(({ source }) => source === name),
        PER_SOURCE,
      ),
    ),
  };
}

/** A `teacher`, any model that finds spans, softens the raters' marks on the rated posts. */
export async function readDetectorData(folder: string, teacher?: Predictor): Promise<DetectorData> {
  const corpus = await readCorpus(folder);
  const rated = corpus.train.filter(({ toxicPost }) => toxicPost);
  for (const [i, words] of ((await teacher?.probabilities(rated.map(({ text }) => text))) ?? []).entries()) {
    const mixed = averageOpinions(rated[i].text, [rated[i].shares ?? [], words], [1 - TEACHER_WEIGHT, TEACHER_WEIGHT]);
    rated[i].shares = mixed.filter(({ score }) => score > 0);
  }
  const terms = [...new Set((await readIdentity(folder)).train.flatMap(({ term }) => term ?? []))];
  return { ...corpus, terms, dev: await developmentOf(folder, corpus) };
}
