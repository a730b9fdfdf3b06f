// Fits the shipped detectors' maps to Perspective's scale on the even rows, and reports on the odd rows. It rewrites
// src/cli/server/scales.json, and the figures in docs/perspective.md. Each detector reads the 2,000 comments once.
// Run: npx tsx bench/perspective-scale.ts
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isForeign } from '../src/cli/server/perspective.js';
import { ATTRIBUTE_NAMES } from '../src/cli/server/request.js';
import { type Knots, onScale } from '../src/cli/server/scale.js';
import { writeFileAtomic } from '../src/common/atomic.js';
import { mean } from '../src/common/mean.js';
import { readTable } from '../src/datasets/table.js';
import { loadDetector } from '../src/storage/detector-folder.js';
import { dataFile } from './harness.js';
import { markdown } from './report.js';
import { fitKnots, rankCorrelation } from './scale-fit.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const [SCALES, PAGE] = ['src/cli/server/scales.json', 'docs/perspective.md'].map((path) => join(root, path));
const FIGURES = /(?<=<!-- bench\/perspective-scale\.ts writes from here -->\n).*(?=<!-- to here -->)/s;
const THRESHOLDS = [0.5, 0.7, 0.9];

/** The newest versions that the file has. */
const VERSIONS: Record<string, string> = { TOXICITY: '@6', SEVERE_TOXICITY: '@2' };

const rows = await readTable(dataFile('perspective-scores/perspective_wikipedia_2k_score_sample_20180829.csv'), [
  'comment_text',
  ...[...ATTRIBUTE_NAMES.keys()].map((name) => name + (VERSIONS[name] ?? '')),
]);
const even = <T>(all: T[]): T[] => all.filter((_, i) => i % 2 === 0);
const odd = <T>(all: T[]): T[] => all.filter((_, i) => i % 2 === 1);

function agreement(ours: number[], theirs: number[]): string[] {
  const differences = ours.map((score, i) => score - theirs[i]);
  const atThresholds = THRESHOLDS.map((least) => {
    const [we, they] = [ours, theirs].map((scores) => scores.map((score) => score >= least));
    const same = mean(we.map((passes, i) => Number(passes === they[i])));
    const counts = [they, we, we.map((passes, i) => passes && they[i])].map((all) => all.filter(Boolean).length);
    return `${(100 * same).toFixed(1)}% (${counts.join(', ')})`;
  });
  const figures = [rankCorrelation(ours, theirs), mean(differences), mean(differences.map(Math.abs))];
  return [...figures.map((figure) => figure.toFixed(3)), ...atThresholds];
}

const scales: Record<string, { model: string; knots: Record<string, Knots> }> = {};
const sections: string[] = [];
for (const [kind, folder] of Object.entries({ accurate: 'models/accurate', fast: 'models/embedded' })) {
  const { analyze } = await loadDetector(join(root, folder));
  const analyses = rows.map(([text]) => analyze(text));
  const { model } = analyses[0];
  const knots: Record<string, Knots> = {};
  const table = [...ATTRIBUTE_NAMES].map(([name, attribute], column) => {
    const ours = analyses.map(({ attributes }) => attributes[attribute]);
    const theirs = rows.map((cells) => Number(cells[column + 1]));
    knots[attribute] = fitKnots(even(ours), even(theirs));
    const mapped = odd(ours).map((score) => onScale(knots[attribute], score));
    return [`\`${name}\``, ...agreement(mapped, odd(theirs))];
  });
  scales[kind] = { model, knots };
  const refused = odd(rows.map(([text], i) => isForeign(text, analyses[i]))).filter(Boolean).length;
  const header = ['Attribute', 'Rank correlation', 'Mean difference', 'Mean absolute difference'];
  sections.push(
    `The ${kind} detector, \`${model}\`, would refuse ${refused} of these comments as foreign if no language were stated.`,
    markdown([...header, ...THRESHOLDS.map((least) => `At ${least}`)], table),
  );
}

const figures = `\n${sections.join('\n\n')}\n\n`;
const page = readFileSync(PAGE, 'utf8');
if (!FIGURES.test(page)) throw new Error(`${PAGE} has lost the comments that mark the place of its figures`);
const input = JSON.stringify(scales);
await writeFileAtomic(
  SCALES,
  execFileSync('npx', ['biome', 'format', `--stdin-file-path=${SCALES}`], { cwd: root, input }),
);
await writeFileAtomic(
  PAGE,
  page.replace(FIGURES, () => figures),
);
console.log(figures);
