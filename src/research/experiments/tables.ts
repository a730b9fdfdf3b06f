// A grid's results as Markdown tables.

import type { DecodingOptions } from '../../decoding/decode.js';
import type { GroupScore } from '../../metrics/index.js';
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

const NAME: Column = ['Run', ({ name }) => `\`${name}\``];

const SCORES: Column[] = [
  NAME,
  ['Seeds', ({ seeds }) => (seeds.length > 1 ? `${seeds.length}` : undefined)],
  ['Weights', ({ parameters }) => (parameters ? `${(parameters / 1e6).toFixed(1)} M` : undefined)],
  ['Decoding', ({ decodings }) => decodings && [...new Set(decodings.map(decoding))].join('; ')],
  ['Trial', ({ trial }) => figure(trial) ?? 'not run'],
  ['Strict trial', ({ strictTrial }) => figure(strictTrial)],
  ['Test', ({ test }) => figure(test)],
  ['95% interval', ({ test }) => test?.interval.map((end) => end.toFixed(3)).join(' to ')],
  [
    'Gain on test',
    ({ gain, baseline }) =>
      gain && `${signed(gain.difference)} (${gain.interval.map(signed).join(' to ')}) on \`${baseline}\``,
  ],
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

/** The protocols never share a table. `command` gives the command that makes a missing run. */
export function renderTables(rows: readonly GridRow[], command: (name: string) => string): string {
  const headingOf = ({ table, protocol }: GridRow): string =>
    plain(table) + (protocol === 'extra-data' ? ' (extra data)' : '');
  const parts = [...new Set(rows.map(headingOf))].map((heading) =>
    table(
      heading,
      SCORES,
      rows.filter((row) => headingOf(row) === heading),
    ),
  );
  const analyzed = rows.filter(({ analysis }) => analysis);
  if (analyzed.length > 0)
    for (const [heading, columns] of Object.entries(ANALYSES)) parts.push(table(heading, [NAME, ...columns], analyzed));
  const missing = rows
    .filter(({ error, seeds }) => error || seeds.length === 0)
    .map(({ name, error }) => `- \`${command(name)}\`${error ? `: ${plain(error)}` : ''}\n`);
  if (missing.length > 0) parts.push(`### Not run\n\n${missing.join('')}`);
  return parts.join('\n');
}
