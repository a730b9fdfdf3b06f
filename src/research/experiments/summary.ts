// Sums each run up over its seeds, with bootstrap intervals over the posts.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { mean } from '../../common/mean.js';
import { readPredictions } from '../../datasets/predictions.js';
import type { DecodingOptions } from '../../decoding/decode.js';
import { bootstrapScores } from '../../metrics/bootstrap.js';
import { type Fraction, type Metric, postFractions, scoreOf } from '../../metrics/metric.js';
import type { Example } from '../../spans/types.js';
import type { Analysis } from './analysis.js';
import type { Corpus } from './corpus.js';
import { type GridProtocol, type GridRun, protocolOf } from './grid.js';
import { DEV_PREDICTIONS, predictionsFile, type RunRecord } from './record.js';

/** The metric over the seeds. `deviation` is the sample deviation, given for two seeds or more. */
export interface GridFigure {
  mean: number;
  deviation?: number;
  /** The same without the posts whose text is in the train split, if there are such posts and others too. */
  unseen?: { mean: number; deviation?: number; interval?: [number, number]; leftOut: number };
}

/** One run of a grid, over its finished seeds. */
export interface GridRow extends Pick<GridRun, 'baseline' | 'paper'> {
  name: string;
  table: string;
  protocol: GridProtocol;
  metric: Metric;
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
  /** With `holdOut`: on those posts, and on them together with both labellings of trial, which is what is chosen on. */
  heldOut?: GridFigure;
  pooled?: GridFigure;
  /** On a user's own data, in place of `trial`. */
  dev?: GridFigure;
  /** With the 95% interval of the mean, over posts. */
  test?: GridFigure & { interval: [number, number] };
  /** The test score less the baseline's, with its paired 95% interval. */
  gain?: { difference: number; interval: [number, number]; pValue: number };
  /** The same on trial as published, or on dev. Choices are made on those posts, so it may flatter a run. */
  devGain?: GridRow['gain'];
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

function spread(scores: readonly (number | undefined)[]): GridFigure | undefined {
  if (scores.length === 0 || !scores.every((score) => score !== undefined)) return undefined;
  const centre = mean(scores);
  const squares = scores.reduce((sum, score) => sum + (score - centre) ** 2, 0);
  return { mean: centre, ...(scores.length > 1 && { deviation: Math.sqrt(squares / (scores.length - 1)) }) };
}

function figure(records: readonly RunRecord[], set: keyof RunRecord['scores'], metric: Metric): GridFigure | undefined {
  const all = spread(records.map(({ scores }) => scores[set]?.[metric]));
  const unseen = spread(records.map(({ scores }) => scores[set]?.unseen?.[metric]));
  const leftOut = records[0]?.scores[set]?.unseen?.leftOut;
  return all && unseen && leftOut ? { ...all, unseen: { ...unseen, leftOut } } : all;
}

/** Each seed's posts, scored again from its saved predictions. */
async function scoredPosts(gold: Example[], files: readonly string[], metric: Metric): Promise<Fraction[][]> {
  const seeds: Fraction[][] = [];
  for (const file of files) seeds.push(postFractions(file, gold, await readPredictions(file, gold), metric));
  return seeds;
}

async function devGain(corpus: Corpus, own: Finished[], baseline: Finished[] = []): Promise<GridRow['gain']> {
  const both = [own, baseline].map((seeds) => seeds.map(({ folder }) => join(folder, DEV_PREDICTIONS)));
  if (!both.every((files) => files.length > 0 && files.every(existsSync))) return undefined;
  const [gold, metric] = [await corpus.split('dev'), await corpus.metric()];
  const [first, second] = await Promise.all(both.map((files) => scoredPosts(gold, files, metric)));
  return bootstrapScores(first, second, { samples: SAMPLES });
}

const withInterval = (seeds: Fraction[][]): NonNullable<GridRow['test']> => ({
  ...(spread(seeds.map((posts) => scoreOf(posts))) as GridFigure),
  interval: bootstrapScores(seeds, [], { samples: SAMPLES }).interval,
});

function testFigure(seeds: Fraction[][], unseen: readonly number[]): GridRow['test'] {
  const leftOut = seeds[0].length - unseen.length;
  if (leftOut === 0 || unseen.length === 0) return withInterval(seeds);
  const kept = seeds.map((posts) => unseen.map((post) => posts[post]));
  return { ...withInterval(seeds), unseen: { ...withInterval(kept), leftOut } };
}

export async function summarize(
  corpus: Corpus,
  results: ReadonlyMap<string, { finished: Finished[]; error?: string }>,
): Promise<GridRow[]> {
  const { grid } = corpus;
  const [gold, metric] = [await corpus.split('test'), await corpus.metric()];
  const unseen = await corpus.unseen(gold);
  const posts = new Map<string | undefined, Fraction[][]>();
  const rows: GridRow[] = [];
  for (const [name, { finished, error }] of results) {
    const { table = 'Results', baseline, paper, analyze } = grid.runs[name];
    const records = finished.map(({ record }) => record);
    const files = finished.map(({ folder, record }) => join(folder, predictionsFile(record)));
    const own = figure(records, 'test', metric) && (await scoredPosts(gold, files, metric));
    if (own) posts.set(name, own);
    const other = posts.get(baseline);
    rows.push({
      name,
      table,
      protocol: protocolOf(grid, name),
      metric,
      seeds: records.map(({ seed }) => seed),
      folders: finished.map(({ folder }) => folder),
      parameters: records[0]?.parameters,
      seconds: records[0] && mean(records.map(({ seconds }) => seconds)),
      decodings: records[0]?.decoding && records.flatMap(({ decoding }) => decoding ?? []),
      trial: figure(records, 'trial', metric),
      strictTrial: figure(records, 'strictTrial', metric),
      heldOut: figure(records, 'heldOut', metric),
      pooled: figure(records, 'pooled', metric),
      dev: figure(records, 'dev', metric),
      test: own && testFigure(own, unseen),
      baseline,
      gain: own && other && bootstrapScores(own, other, { samples: SAMPLES }),
      devGain: await devGain(corpus, finished, baseline === undefined ? [] : results.get(baseline)?.finished),
      paper,
      analysis: analyze ? records[0]?.analysis : undefined,
      error,
    });
  }
  return rows;
}
