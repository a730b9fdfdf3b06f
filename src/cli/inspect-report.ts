// What toxspan inspect prints.
import { ToxspanError } from '../common/errors.js';
import type { JsonObject } from '../common/schema.js';
import type { DatasetRow, Rows } from '../datasets/types.js';
import { fixed, signed } from '../display/format.js';
import { neutralise } from '../display/neutralise.js';
import { table } from '../display/terminal.js';
import { savedColumns } from '../pipeline/columns.js';
import { type Decision, explain, type Transition, transitionsOf } from '../pipeline/inspect.js';
import { readManifest, savedSteps } from '../pipeline/saving/format.js';
import { holdsDetector } from '../storage/detector-folder.js';
import { loadModel, readModelFiles } from '../storage/model-folder.js';
import { readOptions, type TableFlags } from './options.js';
import { readRows } from './source.js';

export interface InspectFlags extends TableFlags {
  text?: string;
  input?: string;
  top: number;
  json?: boolean;
}

interface Summary {
  steps: { name: string; config: JsonObject }[];
  labels: readonly string[];
  featureColumns: string[];
  weights: number;
  precision: string;
  training: JsonObject;
  transitions: Transition[];
}

const shown = (text: string): string => neutralise(text).replace(/\s+/g, ' ');

/** A gazetteer is shown by its size. */
function withSizes({ gazetteers, ...config }: JsonObject): JsonObject {
  const sizes = Object.entries(gazetteers ?? {}).map(([name, list]) => [name, list.length]);
  return sizes.length > 0 ? { ...config, gazetteers: Object.fromEntries(sizes) } : config;
}

const settings = (config: JsonObject): string =>
  Object.entries(config)
    .map(([key, value]) => `${key} ${JSON.stringify(value)}`)
    .filter((setting) => !/ (\[\]|\{\})$/.test(setting))
    .join(', ');

function renderSummary({ steps, labels, featureColumns, weights, precision, training, transitions }: Summary): string {
  const lines = [
    'Steps',
    ...steps.map(({ name, config }) => `  ${shown([name, settings(config)].filter(Boolean).join(': '))}`),
    shown(`Labels: ${labels.join(', ') || 'none'}`),
    shown(`Feature columns: ${featureColumns.join(', ') || 'none'}`),
    `Weights: ${weights.toLocaleString('en')}, ${precision}`,
    shown(`Training: ${settings(training)}`),
    '',
  ];
  if (transitions.length === 0) return lines.join('\n');
  const rows = transitions.map(({ from, to, weight }) => [`  ${shown(`${from} -> ${to}`)}`, signed(weight)]);
  return `${lines.join('\n')}\n${table([['Likeliest transitions', 'Weight'], ...rows])}`;
}

function renderDecision({ token, tag, probability, rival, features }: Decision): string {
  const rows = features.map(({ name, weight }) => `  ${signed(weight)}  ${shown(name)}\n`);
  return `${shown(`${token}: ${tag} (${fixed(probability)}), against ${rival}`)}\n${rows.join('')}`;
}

export async function* inspection(folder: string, texts: string[], flags: InspectFlags): AsyncGenerator<string> {
  if (holdsDetector(folder)) throw new ToxspanError(`${folder} holds a detector; inspect reads what train saves`);
  const { top, json, input } = flags;
  const manifest = readManifest(await readModelFiles(folder));
  const { network } = await loadModel(folder);
  const summary: Summary = {
    steps: savedSteps(manifest).map(({ name, config }) => ({ name, config: withSizes(config) })),
    labels: manifest.labels,
    featureColumns: savedColumns(manifest),
    weights: network.parameters.reduce((sum, { shape }) => sum + shape.reduce((a, b) => a * b, 1), 0),
    precision: manifest.precision,
    training: manifest.training,
    transitions: transitionsOf(network).slice(0, top),
  };
  yield json ? `${JSON.stringify(summary)}\n` : renderSummary(summary);
  const featureColumns = summary.featureColumns.join() || undefined;
  const rows: Rows =
    input === undefined
      ? texts.map((text): DatasetRow => ({ text }))
      : readRows(input, { ...readOptions(flags), featureColumns, requireSpans: false });
  for await (const row of rows) {
    const tokens = (await explain(network, row)).map((decision) => ({
      ...decision,
      features: decision.features.slice(0, top),
    }));
    yield json
      ? `${JSON.stringify({ text: row.text, tokens })}\n`
      : `\n${shown(row.text)}\n\n${tokens.map(renderDecision).join('')}`;
  }
}
