// Gathers a detector's training and development data from the public sets.
import { join } from 'node:path';
import { readCivil } from '../../datasets/civil.js';
import { type IdentitySentence, readIdentity } from '../../datasets/identity.js';
import { raterShares, readRatedPosts, strictExample } from '../../datasets/ratings.js';
import { readDataset } from '../../datasets/read.js';
import { asOpinion, averageOpinions } from '../../decoding/average.js';
import type { Predictor } from '../../pipeline/model.js';
import type { Example } from '../../spans/types.js';
import type { Development } from './calibrate.js';
import everyday from './everyday.json';
import type { Sample } from './samples.js';

export const DETECTOR_SETS = ['semeval2021', 'toxic-spans-ratings', 'wikipedia-talk', 'identity-templates'] as const;

/** The teacher's part in a rated post's targets. */
const TEACHER_WEIGHT = 0.6;

/** The target of the word that makes a template sentence toxic. Raters mark even a plain insult only this often. */
const TEMPLATE_SHARE = 0.6;

export interface DetectorData {
  rated: Sample[];
  civil: Sample[];
  identity: Sample[];
  everyday?: Sample[];
  /** The user's own comments. */
  own?: Sample[];
  terms: string[];
  dev: Development;
}

/** A span without a score is sure. A label that is not one of the detector's is left out. */
export function ownSamples(examples: readonly Example[]): Sample[] {
  return examples.map(({ text, spans }) => ({
    text,
    shares: asOpinion(text, spans, true).filter(({ score }) => score > 0),
    typed: spans,
    toxicPost: spans.length > 0,
  }));
}

/**
 * Model-written and model-labelled sentences of kinds that moderated news comments lack: literal uses of rude words,
 * threats, slurs and slang. They are offensive. bench/everyday.jsonl has those that are held out.
 */
export const everydaySamples = (): Sample[] => ownSamples(everyday);

function identitySample({ text, toxic, wording = '' }: IdentitySentence): Sample {
  const start = text.search(new RegExp(`\\b${wording}\\b`));
  const shares = toxic ? [{ start, end: start + wording.length, score: TEMPLATE_SHARE }] : [];
  return { text, shares, typed: shares.map((span) => ({ ...span, label: 'identity attack' })) };
}

export async function readDetectorData(folder: string, teacher?: Predictor): Promise<DetectorData> {
  const { train, trial } = await readRatedPosts(folder);
  const [civil, identity] = [await readCivil(folder), (await readIdentity(folder)).train];
  const taught = await teacher?.probabilities(train.map(({ text }) => text));
  const rated = train.map((post, i): Sample => {
    const { text, raters } = post;
    const own = raterShares(post);
    const shares = taught ? averageOpinions(text, [own, taught[i]], [1 - TEACHER_WEIGHT, TEACHER_WEIGHT]) : own;
    return { text, shares: shares.filter(({ score }) => score > 0), typed: raters.flat(), toxicPost: true };
  });
  const published = await readDataset(join(folder, 'semeval2021', 'tsd_trial.csv'));
  // One template is nearly all of the file, so each is cut to the same size.
  const templates = [...new Set(identity.map(({ template }) => template))].flatMap((name) => {
    const rows = identity.filter(({ template }) => template === name);
    return Array.from({ length: 2000 }, (_, i) => rows[(i * 7919) % rows.length]);
  });
  return {
    rated,
    civil: civil.train.map((text) => ({ text, shares: [] })),
    identity: templates.map(identitySample),
    terms: [...new Set(identity.flatMap(({ term }) => term ?? []))],
    dev: { trials: [published, trial.map(strictExample)], civil: civil.dev },
  };
}
