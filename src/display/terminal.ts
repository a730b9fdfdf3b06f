// Shows tables and scores in a terminal.
import type { BootstrapResult, Metric, PrecisionRecall, SpanScores } from '../metrics/index.js';
import { bootstrapRows, fixed, LETTERS, scoreRows, verdict } from './format.js';
import { oneLine } from './neutralise.js';

/** The first column is set left, and the others right. */
export function table(rows: readonly string[][]): string {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  return rows.map((row) => `${row.map(pad).join('  ')}\n`).join('');
}

const hasLabels = ({ entities }: SpanScores): boolean => Object.keys(entities.labels).some(Boolean);

/** With labels, a table of entity scores follows. */
export function renderScores(scores: SpanScores, metric: Metric = hasLabels(scores) ? 'entityF1' : 'f1'): string {
  const summary = table([['Posts', `${scores.posts}`], ...scoreRows([scores], metric)]);
  const { labels, micro, macro } = scores.entities;
  if (!hasLabels(scores)) return summary;
  const row = (name: string, { precision, recall, f1, gold }: PrecisionRecall & { gold: number }): string[] => [
    name,
    ...[precision, recall, f1].map(fixed),
    `${gold}`,
  ];
  return `${summary}\n${table([
    ['Entities', 'Precision', 'Recall', 'F1', 'Gold'],
    ...Object.entries(labels).map(([label, ofLabel]) => row(`  ${oneLine(label) || '(no label)'}`, ofLabel)),
    row('Micro average', micro),
    row('Macro average', { ...macro, gold: micro.gold }),
  ])}`;
}

/** Two systems side by side, and the paired bootstrap of their difference. */
export function renderComparison(
  systems: readonly { name: string; scores: SpanScores }[],
  bootstrap: BootstrapResult,
  metric: Metric,
): string {
  const scores = systems.map((system) => system.scores);
  return [
    systems.map(({ name }, index) => `${LETTERS[index]}: ${oneLine(name)}\n`).join(''),
    table([['', ...LETTERS], ['Posts', ...scores.map(({ posts }) => `${posts}`)], ...scoreRows(scores, metric)]),
    `${table(bootstrapRows(bootstrap, metric))}${verdict(bootstrap)}\n`,
  ].join('\n');
}
