// A grid's results as Markdown tables.

import type { DecodingOptions } from '../../decoding/decode.js';
import type { GroupScore } from '../../metrics/index.js';
import { METRIC_NAMES } from '../../metrics/metric.js';
import { CONTEXT_WORD } from './analysis.js';
import type { GridFigure, GridRow } from './summary.js';

type Column = [heading: string, cell: (row: GridRow) => string | undefined];

/** Keeps a heading or a message on one line, and out of the markup. */
const plain = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|&]/g, '\\$&');

const signed = (value: number): string => `${value < 0 ? '' : '+'}${value.toFixed(3)}`;

function figure(value: GridFigure | undefined): string | undefined {
  return value && `${value.mean.toFixed(4)}${value.deviation === undefined ? '' : ` ± ${value.deviation.toFixed(4)}`}`;
}

function decoding({ rule, threshold, gate }: DecodingOptions): string {
  return `${rule === 'expected-f1' ? 'expected F1' : `threshold ${threshold}`}${gate === undefined ? '' : `, gate ${gate}`}`;
}

function group(score: GroupScore | undefined, paper: number | undefined): string {
  return `${score?.f1?.toFixed(4) ?? 'none'}${paper === undefined ? '' : ` (${paper.toFixed(4)})`}`;
}

const interval = (ends: readonly number[] | undefined): string | undefined =>
  ends?.map((end) => end.toFixed(3)).join(' to ');

const gainOn = (baseline: string | undefined, gain: GridRow['gain']): string | undefined =>
  gain && `${signed(gain.difference)} (${gain.interval.map(signed).join(' to ')}) on \`${baseline}\``;

const NAME: Column = ['Run', ({ name }) => `\`${name}\``];

const SCORES: Column[] = [
  NAME,
  ['Seeds', ({ seeds }) => (seeds.length > 1 ? `${seeds.length}` : undefined)],
  ['Weights', ({ parameters }) => (parameters ? `${(parameters / 1e6).toFixed(1)} M` : undefined)],
  ['Decoding', ({ decodings }) => decodings && [...new Set(decodings.map(decoding))].join('; ')],
  ['Trial', ({ trial, protocol }) => (protocol === 'own-data' ? undefined : (figure(trial) ?? 'not run'))],
  ['Dev', ({ dev, protocol, seeds }) => (protocol === 'own-data' && seeds.length === 0 ? 'not run' : figure(dev))],
  ['Gain on trial', ({ trial, devGain, baseline }) => trial && gainOn(baseline, devGain)],
  ['Gain on dev', ({ dev, devGain, baseline }) => dev && gainOn(baseline, devGain)],
  ['Strict trial', ({ strictTrial }) => figure(strictTrial)],
  ['Held out', ({ heldOut }) => figure(heldOut)],
  ['All three', ({ pooled }) => figure(pooled)],
  ['Test', ({ test }) => figure(test)],
  ['95% interval', ({ test }) => interval(test?.interval)],
  ['Gain on test', ({ gain, baseline }) => gainOn(baseline, gain)],
  ['Paper, trial', ({ paper }) => paper?.trial?.toFixed(4)],
  ['Paper, test', ({ paper }) => paper?.test?.toFixed(4)],
];

const ANALYSES: Record<string, Column[]> = {
  "Table 7: test F1 by a span's words (the paper's in brackets)": ['1', '2 to 4', '5 or more'].map((heading, i) => [
    heading,
    ({ analysis, paper }) => group(analysis?.byLength[i], paper?.byLength?.[i]),
  ]),
  "Table 8: test F1 on frequent swear words (the paper's in brackets)": [
    ['The 25 most frequent', ({ analysis, paper }) => group(analysis?.byWords.listed, paper?.byWords?.[0])],
    ['Other spans', ({ analysis, paper }) => group(analysis?.byWords.others, paper?.byWords?.[1])],
  ],
  [`Figure 5: how often "${CONTEXT_WORD}" is marked in test`]: (['toxic', 'harmless'] as const).map((kind) => [
    `Where it is ${kind}`,
    ({ analysis }) => `${analysis?.context[kind].marked} of ${analysis?.context[kind].uses}`,
  ]),
};

const SETS = { trial: 'Trial', strictTrial: 'Strict trial', dev: 'Dev', test: 'Test' } as const;

/** All rows leave out the same posts, so their count goes in the heading. */
function unseenColumns(rows: readonly GridRow[]): Column[] {
  const scores = (Object.keys(SETS) as (keyof typeof SETS)[]).map((set): Column => {
    const leftOut = rows.find((row) => row[set]?.unseen)?.[set]?.unseen?.leftOut;
    return [`${SETS[set]}, ${leftOut} left out`, (row) => figure(row[set]?.unseen)];
  });
  return [...scores, ['95% interval', ({ test }) => interval(test?.unseen?.interval)]];
}

function headingOf(title: string, { protocol, metric }: GridRow): string {
  const named = protocol === 'own-data' || metric !== 'f1';
  return `${plain(title)}${named ? `: ${METRIC_NAMES[metric]}` : ''}${protocol === 'extra-data' ? ' (extra data)' : ''}`;
}

/** Columns without any value are left out. */
function table(heading: string, columns: readonly Column[], rows: readonly GridRow[]): string {
  const shown = columns.filter(([, cell]) => rows.some(cell));
  const lines = [
    shown.map(([name]) => name),
    shown.map(() => '---'),
    ...rows.map((row) => shown.map(([, cell]) => cell(row) ?? '')),
  ];
  return `### ${heading}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |\n`).join('')}`;
}

/** The protocols never share a table. */
function tables(titleOf: (row: GridRow) => string, columns: readonly Column[], rows: readonly GridRow[]): string[] {
  const headings = rows.map((row) => headingOf(titleOf(row), row));
  return [...new Set(headings)].map((heading) =>
    table(
      heading,
      columns,
      rows.filter((_, i) => headings[i] === heading),
    ),
  );
}

/** `command` gives the command that makes a missing run. */
export function renderTables(rows: readonly GridRow[], command: (name: string) => string): string {
  const unseen = unseenColumns(rows);
  const overlapping = rows.filter((row) => unseen.some(([, cell]) => cell(row)));
  const parts = [
    ...tables((row) => row.table, SCORES, rows),
    ...tables(() => 'Without the posts that are also in train', [NAME, ...unseen], overlapping),
  ];
  const analyzed = rows.filter(({ analysis }) => analysis);
  if (analyzed.length > 0)
    for (const [heading, columns] of Object.entries(ANALYSES)) parts.push(table(heading, [NAME, ...columns], analyzed));
  const missing = rows
    .filter(({ error, seeds }) => error || seeds.length === 0)
    .map(({ name, error }) => `- \`${command(name)}\`${error ? `: ${plain(error)}` : ''}\n`);
  if (missing.length > 0) parts.push(`### Not run\n\n${missing.join('')}`);
  return parts.join('\n');
}
