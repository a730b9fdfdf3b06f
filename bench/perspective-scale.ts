// Fits the shipped detectors' maps to Perspective's scale on the even rows, and reports on the odd rows. It rewrites
// src/moderation/server/scales.json, and the table in docs/server.md, and prints fuller tables. Each attribute's map rises,
// and lets the same share of comments pass each of its thresholds. Each detector reads the 2,000 comments once.
// Run: npx tsx bench/perspective-scale.ts
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFileAtomic } from '../src/common/atomic.js';
import { mean } from '../src/common/mean.js';
import { readTable } from '../src/datasets/table.js';
import { isForeign } from '../src/moderation/server/languages.js';
import { ATTRIBUTE_NAMES } from '../src/moderation/server/request.js';
import { type Knots, onScale } from '../src/moderation/server/scale.js';
import { loadDetectorOn } from '../src/storage/detector-folder.js';
import { dataFile } from './harness.js';
import { markdown, writeFigures } from './report.js';
import { fitKnots, rankCorrelation } from './scale-fit.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const [SCALES, PAGE] = ['src/moderation/server/scales.json', 'docs/server.md'].map((path) => join(root, path));
const THRESHOLDS = [0.5, 0.7, 0.9];
const PAGE_THRESHOLD = 0.7;

/** The newest versions that the file has. */
const VERSIONS: Record<string, string> = { TOXICITY: '@6', SEVERE_TOXICITY: '@2' };

const rows = await readTable(dataFile('perspective-scores/perspective_wikipedia_2k_score_sample_20180829.csv'), [
  'comment_text',
  ...[...ATTRIBUTE_NAMES.keys()].map((name) => name + (VERSIONS[name] ?? '')),
]);
const even = <T>(all: T[]): T[] => all.filter((_, i) => i % 2 === 0);
const odd = <T>(all: T[]): T[] => all.filter((_, i) => i % 2 === 1);

/** How many comments reach the threshold for Perspective, for us, and for both. */
function counts(ours: number[], theirs: number[], least: number): string {
  const both = ours.map((score, i) => Math.min(score, theirs[i]));
  return [theirs, ours, both].map((scores) => scores.filter((score) => score >= least).length).join(', ');
}

function agreement(ours: number[], theirs: number[]): string[] {
  const differences = ours.map((score, i) => score - theirs[i]);
  const figures = [rankCorrelation(ours, theirs), mean(differences), mean(differences.map(Math.abs))];
  return [...figures.map((figure) => figure.toFixed(3)), ...THRESHOLDS.map((least) => counts(ours, theirs, least))];
}

const scales: Record<string, { model: string; knots: Record<string, Knots> }> = {};
const pageRows = [...ATTRIBUTE_NAMES.keys()].map((name) => [`\`${name}\``]);
for (const [kind, folder] of Object.entries({ accurate: 'models/accurate', fast: 'models/embedded' })) {
  const { analyze } = await loadDetectorOn(join(root, folder), 'auto');
  const analyses = await Promise.all(rows.map(([text]) => analyze(text)));
  const { model } = analyses[0];
  const knots: Record<string, Knots> = {};
  const table = [...ATTRIBUTE_NAMES].map(([name, attribute], column) => {
    const ours = analyses.map(({ attributes }) => attributes[attribute]);
    const theirs = rows.map((cells) => Number(cells[column + 1]));
    knots[attribute] = fitKnots(even(ours), even(theirs));
    const mapped = odd(ours).map((score) => onScale(knots[attribute], score));
    const cells = agreement(mapped, odd(theirs));
    pageRows[column].push(cells[0], counts(mapped, odd(theirs), PAGE_THRESHOLD));
    return [name, ...cells];
  });
  scales[kind] = { model, knots };
  const refused = odd(rows.map(([text], i) => isForeign(text, analyses[i]))).filter(Boolean).length;
  const header = ['Attribute', 'Rank correlation', 'Mean difference', 'Mean absolute difference'];
  console.log(`The ${kind} detector would refuse ${refused} of these comments as foreign if no language were stated.`);
  console.log(markdown([...header, ...THRESHOLDS.map((least) => `At ${least}`)], table));
}

const columns = ['Accurate', 'Fast'].flatMap((kind) => [`${kind}: correlation`, `${kind}: counts`]);
const ids = Object.entries(scales).map(([kind, { model }]) => `The ${kind} detector is \`${model}\`.`);
const input = JSON.stringify(scales);
await writeFileAtomic(
  SCALES,
  execFileSync('npx', ['biome', 'format', `--stdin-file-path=${SCALES}`], { cwd: root, input }),
);
await writeFigures(
  PAGE,
  'bench/perspective-scale.ts',
  `${markdown(['Attribute', ...columns], pageRows)}\n\n${ids.join(' ')}`,
);
