// Gathers a detector's training and development data from the public sets.
import { join } from 'node:path';
import { readCivil } from '../../datasets/public/civil.js';
import { readIdentity } from '../../datasets/public/identity.js';
import { readRatedPosts, strictExample } from '../../datasets/public/ratings.js';
import { readDataset } from '../../datasets/read.js';
import type { Development } from './calibrate.js';
import { sample } from './corpus/hash.js';
import { type Corpus, readCorpus } from './corpus/index.js';
import { NAMES } from './corpus/names.js';
import { SOURCES } from './corpus/sources.js';
import { thinned } from './corpus/templates.js';
import { type CorpusText, isToxic } from './corpus/types.js';
import { isHeldOut, writtenTexts } from './written/index.js';

/** Development texts of each source that the attributes are calibrated on. */
const PER_SOURCE = 150;

export interface DetectorData extends Pick<Corpus, 'train' | 'lexicon' | 'names'> {
  /** Identity terms. */
  terms: string[];
  dev: Omit<Development, 'lessons'> & { texts: CorpusText[] };
}

async function developmentOf(folder: string, { dev }: Pick<Corpus, 'dev'>): Promise<DetectorData['dev']> {
  const trial = await readDataset(join(folder, 'semeval2021', 'tsd_trial.csv'));
  const identity = thinned(
    (await readIdentity(folder)).dev.filter(({ toxic }) => !toxic),
    1000,
  );
  // These are written to look like hate, so more of them may be flagged.
  const aboutGroups = writtenTexts().filter(
    (row) => /^(?:groups|identity)\//.test(row.group) && isHeldOut(row.group) && !isToxic(row),
  );
  const sources = Object.keys(SOURCES).filter((name) => !SOURCES[name].unseen);
  return {
    // Trial is labelled loosely, so its posts count a second time as most of their raters marked them.
    posts: [...trial, ...(await readRatedPosts(folder)).trial.map(strictExample)],
    harmless: [
      { texts: (await readCivil(folder)).dev, most: 0.009 },
      { texts: identity.map(({ text }) => text), most: 0.01 },
      { texts: NAMES.dev.map((name) => `Thanks, ${name}!`), most: 0.002 },
      { texts: aboutGroups.map(({ text }) => text), most: 0.05 },
    ],
    texts: sources.flatMap((name) =>
      sample(
        dev.filter(({ source }) => source === name),
        PER_SOURCE,
      ),
    ),
  };
}

export async function readDetectorData(folder: string): Promise<DetectorData> {
  const corpus = await readCorpus(folder);
  const terms = [...new Set((await readIdentity(folder)).train.flatMap(({ term }) => term ?? []))];
  return { ...corpus, terms, dev: await developmentOf(folder, corpus) };
}
