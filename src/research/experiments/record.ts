// What a finished run leaves in its folder, beside its model.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { DecodingOptions } from '../../decoding/decode.js';
import { RECORD } from '../../storage/run-folder.js';
import type { Analysis } from './analysis.js';
import type { ChoiceSet } from './corpus.js';
import type { Recipe, Run } from './plan.js';

/** On trial as published, or on a user's dev file. Without it, a run's row has no `devGain`. */
export const DEV_PREDICTIONS = 'dev-predictions.jsonl';

/** SemEval's submission lines hold no labels, and join spans that touch. */
export const predictionsFile = ({ protocol, metric }: Pick<Recipe, 'protocol' | 'metric'>): string =>
  protocol === 'own-data' || metric === 'entityF1' ? 'test-predictions.jsonl' : 'test-predictions.txt';

/** `seconds` is the time of training; an ensemble's `seconds` and `parameters` are its members' together. */
export interface Facts {
  backend?: string;
  parameters: number;
  bestEpoch?: number;
  seconds: number;
}

export interface SetScores {
  f1: number;
  entityF1?: number;
  /** Without the posts whose text is in the train split. It has no scores if they all are. */
  unseen?: { leftOut: number; f1?: number; entityF1?: number };
  /** Of a user's test file. */
  sha256?: string;
}

/** The content of `run.json`. `pooled` is the score on all that a `holdOut` run chooses on. */
export interface RunRecord extends Recipe, Facts {
  decoding?: DecodingOptions;
  /** Of each seed of each member, relative to the run's own folder. */
  memberFolders?: string[];
  scores: Partial<Record<ChoiceSet | 'pooled' | 'test', SetScores>>;
  analysis?: Analysis;
}

/** A score on another test file than the run's is left out. */
export async function recordOf({ folder, test }: Run): Promise<RunRecord | undefined> {
  const path = join(folder, RECORD);
  if (!existsSync(path)) return undefined;
  const record: RunRecord = JSON.parse(await readFile(path, 'utf8'));
  if (record.scores.test?.sha256 === test) return record;
  return { ...record, scores: { ...record.scores, test: undefined }, analysis: undefined };
}
