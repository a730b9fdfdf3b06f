// How scores read, the same in a terminal and on a page.
import type { BootstrapResult, SpanScores } from '../metrics/index.js';
import { METRIC_NAMES, type Metric } from '../metrics/metric.js';

export const fixed = (value: number): string => value.toFixed(4);

export const signed = (value: number): string => `${value < 0 ? '' : '+'}${fixed(value)}`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

const MOST_LETTERS = 60;

/** For a quotation of words that stand whole nearby. */
export function shortened(words: string): string {
  const letters = [...words.slice(0, 2 * MOST_LETTERS + 1)];
  return letters.slice(0, MOST_LETTERS).join('') + (letters.length > MOST_LETTERS ? '…' : '');
}

/** What each system of a report is called. */
export const LETTERS = ['A', 'B'] as const;

const MATCH_NAMES = {
  strict: 'exact spans',
  exact: 'exact spans, any label',
  partial: 'half for an overlap, any label',
  type: 'overlapping spans',
};

/** A row for each score, the metric's first, with a column for each system. */
export function scoreRows(systems: readonly SpanScores[], metric: Metric): string[][] {
  const names = {
    f1: 'SemEval F1',
    standardError: '  standard error',
    emptyF1: '  predicting nothing',
    precision: 'Character precision',
    recall: 'Character recall',
    entityF1: `Entity F1 (${MATCH_NAMES[systems[0].match ?? 'strict']})`,
  };
  const rows = Object.entries(names).map(([key, name]) => [
    name,
    ...systems.map((scores) => fixed(scores[key as keyof typeof names])),
  ]);
  return metric === 'f1' ? rows : [...rows.slice(-1), ...rows.slice(0, -1)];
}

export function bootstrapRows({ difference, interval, pValue }: BootstrapResult, metric: Metric): string[][] {
  return [
    [`${METRIC_NAMES[metric]}, A less B`, signed(difference)],
    ['  95% interval', interval.map(signed).join(' to ')],
    ['  p-value', fixed(pValue)],
  ];
}

export function verdict({ difference, interval: [low, high] }: BootstrapResult): string {
  return low > 0 || high < 0
    ? `${difference > 0 ? 'A' : 'B'} is ahead: the interval leaves out 0.`
    : 'Neither is clearly ahead: the interval holds 0.';
}
