// Sums each run up over its seeds, with bootstrap intervals over the test posts.

import { join } from 'node:path';
import { mean } from '../../common/mean.js';
import { readPredictions } from '../../datasets/predictions.js';
import type { DecodingOptions } from '../../decoding/decode.js';
import { bootstrapMean } from '../../metrics/bootstrap.js';
import { mapPosts, scorePost } from '../../metrics/spans.js';
import type { Example } from '../../spans/types.js';
import type { Analysis } from './analysis.js';
import { type Grid, type GridProtocol, type GridRun, protocolOf } from './grid.js';
import { PREDICTIONS, type RunRecord } from './runner.js';

/** F1 over the seeds. `deviation` is the sample deviation, given for two seeds or more. */
export interface GridFigure {
  mean: number;
  deviation?: number;
}

/** One run of a grid, over its finished seeds. */
export interface GridRow extends Pick<GridRun, 'baseline' | 'paper'> {
  name: string;
  table: string;
  protocol: GridProtocol;
  seeds: number[];
  /** One for each seed, with its model and its `run.json`. */
  folders: string[];
  parameters?: number;
  /** The mean time of training. */
  seconds?: number;
  /** What tuning chose, for each seed. */
  decodings?: DecodingOptions[];
  trial?: GridFigure;
  strictTrial?: GridFigure;
  /** With the 95% interval of the mean, over posts. */
  test?: GridFigure & { interval: [number, number] };
  /** Test F1 less the baseline's, with its paired 95% interval. */
  gain?: { difference: number; interval: [number, number]; pValue: number };
  /** Of the first seed. */
  analysis?: Analysis;
  /** Why a seed failed. */
  error?: string;
}

export interface Finished {
  folder: string;
  record: RunRecord;
}

const SAMPLES = 2000;

function figure(finished: readonly Finished[], split: keyof RunRecord['scores']): GridFigure | undefined {
  const scores = finished.flatMap(({ record }) => record.scores[split]?.f1 ?? []);
  if (scores.length === 0 || scores.length < finished.length) return undefined;
  const centre = mean(scores);
  const squares = scores.reduce((sum, score) => sum + (score - centre) ** 2, 0);
  return { mean: centre, ...(scores.length > 1 && { deviation: Math.sqrt(squares / (scores.length - 1)) }) };
}

/** Each post's F1, averaged over the seeds. */
async function postScores(gold: Example[], finished: readonly Finished[]): Promise<number[]> {
  const seeds: number[][] = [];
  for (const { folder } of finished) {
    const predicted = await readPredictions(join(folder, PREDICTIONS), gold);
    seeds.push(mapPosts(folder, gold, predicted, (post, spans) => scorePost(post, spans).f1));
  }
  return gold.map((_, post) => mean(seeds.map((scores) => scores[post])));
}

export async function summarize(
  grid: Grid,
  results: ReadonlyMap<string, { finished: Finished[]; error?: string }>,
  gold: Example[],
): Promise<GridRow[]> {
  const posts = new Map<string | undefined, number[]>();
  const rows: GridRow[] = [];
  for (const [name, { finished, error }] of results) {
    const { table = 'Results', baseline, paper, analyze } = grid.runs[name];
    const records = finished.map(({ record }) => record);
    const test = figure(finished, 'test');
    const own = test && (await postScores(gold, finished));
    if (own) posts.set(name, own);
    const gaps = own && posts.get(baseline)?.map((other, post) => own[post] - other);
    rows.push({
      name,
      table,
      protocol: protocolOf(grid, name),
      seeds: records.map(({ seed }) => seed),
      folders: finished.map(({ folder }) => folder),
      parameters: records[0]?.parameters,
      seconds: records[0] && mean(records.map(({ seconds }) => seconds)),
      decodings: records[0]?.decoding && records.flatMap(({ decoding }) => decoding ?? []),
      trial: figure(finished, 'trial'),
      strictTrial: figure(finished, 'strictTrial'),
      test: own && { ...test, interval: bootstrapMean(own, { samples: SAMPLES }).interval },
      baseline,
      gain: gaps && bootstrapMean(gaps, { samples: SAMPLES }),
      paper,
      analysis: analyze ? records[0]?.analysis : undefined,
      error,
    });
  }
  return rows;
}
