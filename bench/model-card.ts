// The figures of docs/model-card.md that `toxspan audit` does not give, all on development data.
// Run: npx tsx bench/model-card.ts models/embedded, or models/accurate
import { dirname } from 'node:path';
import { mean } from '../src/common/mean.js';
import { readCivil } from '../src/datasets/civil.js';
import { readDataset } from '../src/datasets/index.js';
import { readRatedPosts } from '../src/datasets/ratings.js';
import { toSpans } from '../src/detector/rules/spans.js';
import { scoreSpans } from '../src/metrics/index.js';
import { loadDetector } from '../src/node.js';
import { dataFile } from './harness.js';

const { analyze } = await loadDetector(process.argv[2]);
const folder = dirname(dirname(dataFile('wikipedia-talk/gc.csv')));
const read = <T extends { text: string }>(row: T) => ({ ...row, analysis: analyze(row.text) });
const posts = (await readDataset(dataFile('semeval2021/tsd_trial.csv'))).map(read);
const civil = (await readCivil(folder)).dev.map((text) => read({ text, spans: [] }));

const percent = (hits: boolean[]): string => `${(100 * mean(hits.map(Number))).toFixed(1)}%`;
const spansAt =
  (threshold?: number) =>
  ({ text, analysis }: (typeof posts)[0]) =>
    threshold === undefined ? analysis.spans : toSpans(text, analysis.words, threshold, threshold);

console.log(
  `Threshold (${analyze('').threshold} by default) | Trial F1 | Posts with spans that get one | Civil comments with one`,
);
for (const threshold of [undefined, 0.2, 0.4, 0.6, 0.8]) {
  const found = (rows: typeof posts): boolean[] => rows.map((row) => spansAt(threshold)(row).length > 0);
  const { f1 } = scoreSpans(posts, posts.map(spansAt(threshold)));
  const caught = found(posts.filter(({ spans }) => spans.length > 0));
  console.log([threshold ?? 'default', f1.toFixed(3), percent(caught), percent(found(civil))].join(' | '));
}

const answers = new Map(posts.map(({ text, analysis }) => [text, analysis.spans]));
const typed = (await readRatedPosts(folder)).trial.flatMap(({ text, raters }) =>
  (answers.get(text) ?? []).flatMap(({ start, end, label }) => {
    const votes = raters
      .flat()
      .flatMap((span) => (span.label && span.start < end && span.end > start ? span.label : []));
    const count = (name: string): number => votes.filter((vote) => vote === name).length;
    const wins = (name: string): boolean => votes.every((vote) => count(name) >= count(vote));
    return votes.length > 0 ? { right: wins(label), insult: wins('insult') } : [];
  }),
);
const [right, insult] = (['right', 'insult'] as const).map((key) => percent(typed.map((span) => span[key])));
console.log(`\nLabels right on trial: ${right} of ${typed.length}; always saying insult gets ${insult}`);
