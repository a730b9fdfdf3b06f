// The part of toxspan evaluate that holds the gold in memory: --against and --report.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ToxspanError } from '../common/errors.js';
import { startProgress } from '../common/progress.js';
import { readPredictions } from '../datasets/predictions.js';
import type { OffsetUnit, Rows } from '../datasets/types.js';
import { note, warn } from '../display/messages.js';
import { pairedBootstrap } from '../metrics/bootstrap.js';
import type { EntityMatch } from '../metrics/matching.js';
import { type Metric, metricFor } from '../metrics/metric.js';
import { NO_POSTS } from '../metrics/paired.js';
import type { Predictor } from '../pipeline/model.js';
import { renderReport } from '../research/report/page.js';
import { curveFromModel, holdGold, predictAll, scoreSystem } from '../research/report/systems.js';
import { curveFromScores } from '../research/report/threshold.js';
import { LOG_FILE, readTrainingLog, type TrainingLog } from '../research/report/training-log.js';
import type { Report, ScoredSystem } from '../research/report/types.js';
import type { Span } from '../spans/types.js';
import { openSystem, type SystemChoice } from '../storage/open.js';
import { writeOutput } from './output.js';
import type { RuleFlags } from './rules.js';
import { toSource } from './source.js';

export interface Contest {
  file: string;
  /** One or two: each a file of predictions, or a model. */
  systems: (string | SystemChoice)[];
  /** If left out, the one that suits the gold. */
  metric?: Metric;
  match?: EntityMatch;
  report?: string;
  logs: string[];
  offsets?: OffsetUnit;
  /** Gold rows that --skip-invalid left out. */
  skippedRows?: ReadonlySet<number>;
  skipped?: Report['skipped'];
  idColumn?: string;
  ruleFiles?: RuleFlags['ruleFiles'];
}

/** Reads like `runs/a + runs/b, threshold 0.4, policy site.json`. */
function nameOf(source: string | SystemChoice, ruleFiles: Record<string, string> = {}): string {
  if (typeof source === 'string') return source === '-' ? 'standard input' : source;
  const { accurate, model = [], backend: _backend, threads: _threads, assumeToxic, ...settings } = source;
  return [
    [...(accurate ? ['the accurate detector'] : []), ...model].join(' + ') || 'the embedded model',
    ...(assumeToxic ? ['assumed toxic'] : []),
    ...Object.entries(settings).map(([key, value]) => (value === true ? key : `${key} ${ruleFiles[key] ?? value}`)),
  ].join(', ');
}

/** A log that was only found beside a model is not worth failing for. */
async function readLogs({ logs, systems }: Contest): Promise<TrainingLog[]> {
  if (logs.length > 0) return Promise.all(logs.map(readTrainingLog));
  const folders = new Set(systems.flatMap((source) => (typeof source === 'string' ? [] : (source.model ?? []))));
  const found = [...folders].filter((folder) => existsSync(join(folder, LOG_FILE)));
  const read = found.map((folder) =>
    readTrainingLog(folder).catch((error) => warn(`${error.message}; the report leaves this log out`)),
  );
  return (await Promise.all(read)).filter((log) => log !== undefined);
}

async function withProgress<T>(
  label: string,
  total: number,
  work: (update: (done: number) => void) => Promise<T>,
): Promise<T> {
  const { update, stop } = startProgress(label, total);
  return work(update).finally(stop);
}

/** All files are read and all models opened before any model runs, so that a slip shows at once. */
async function scoreAll(contest: Contest, rows: Rows): Promise<Report> {
  const name = nameOf(contest.file);
  const logs = contest.report ? await readLogs(contest) : [];
  const gold = await holdGold(rows, contest.idColumn);
  if (gold.length === 0) throw new ToxspanError(`${name}: ${NO_POSTS}`);
  const reading = { offsets: contest.offsets, onWarning: warn, skippedRows: contest.skippedRows };
  const opened: (Span[][] | Predictor)[] = [];
  for (const source of contest.systems) {
    opened.push(
      await (typeof source === 'string' ? readPredictions(toSource(source), gold, reading) : openSystem(source)),
    );
  }
  const systems: ScoredSystem[] = [];
  for (const [index, system] of opened.entries()) {
    const predicted = Array.isArray(system)
      ? system
      : await withProgress('Scoring', gold.length, (update) => predictAll(system, gold, update));
    const source = contest.systems[index];
    const scored = scoreSystem(nameOf(source, contest.ruleFiles), gold, predicted, contest.match);
    if (contest.report) {
      scored.curve =
        typeof source === 'string'
          ? curveFromScores(gold, predicted)
          : await withProgress('Trying thresholds', gold.length, (update) => curveFromModel(source, gold, update));
    }
    systems.push(scored);
  }
  const [first, second] = systems;
  const { metric = metricFor(gold), match } = contest;
  const bootstrap =
    second &&
    pairedBootstrap(gold, first.predicted, second.predicted, { metric, match: metric === 'f1' ? undefined : match });
  return { name, gold, systems, logs, metric, bootstrap, skipped: contest.skipped };
}

export async function runContest(contest: Contest, rows: Rows): Promise<Report> {
  if (contest.report === undefined) return scoreAll(contest, rows);
  let report!: Report;
  // The work starts once the file is open, so that none is spent on a report that cannot be written.
  async function* page(): AsyncGenerator<string> {
    report = await scoreAll(contest, rows);
    yield* renderReport(report);
  }
  await writeOutput(page(), contest.report);
  note(`Wrote the report to ${contest.report}`);
  return report;
}
