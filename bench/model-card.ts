// The figures of docs/model-card.md that `toxspan audit` does not give. Run: npx tsx bench/model-card.ts [dev]
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { englishDataset, englishRecommendedTransformers, RegExpMatcher } from 'obscenity';
import { mean } from '../src/common/mean.js';
import { readCivil } from '../src/datasets/civil.js';
import { readDataset } from '../src/datasets/index.js';
import { readRatedPosts } from '../src/datasets/ratings.js';
import { type DetectOptions, detect, type Span } from '../src/detect.js';
import { LABELS } from '../src/detector/outputs.js';
import { labelVotes } from '../src/detector/training/samples.js';
import { scoreSpans } from '../src/metrics/index.js';
import { dataFile } from './harness.js';

const split = process.argv[2] === 'dev' ? 'dev' : 'test';
const folder = dirname(dirname(dataFile('wikipedia-talk/gc.csv')));
const posts = await readDataset(dataFile(`semeval2021/tsd_${split === 'dev' ? 'trial' : 'test'}.csv`));
const civil = (await readCivil(folder))[split];

const percent = (hits: boolean[]): string => `${(100 * mean(hits.map(Number))).toFixed(1)}%`;
const f1 = (predicted: Span[][]): number => scoreSpans(posts, predicted).f1;

const matcher = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });
const withOptions = (options: DetectOptions) => (text: string) => detect(text, options);
const systems: [string, (text: string) => Span[]][] = [
  ['default', withOptions({})],
  ['assumeToxic', withOptions({ assumeToxic: true })],
  ...[0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8].map((threshold): (typeof systems)[0] => [
    `${threshold}`,
    withOptions({ threshold }),
  ]),
  [
    'obscenity',
    (text) => matcher.getAllMatches(text).map((match) => ({ start: match.startIndex, end: match.endIndex + 1 })),
  ],
];
console.log('Setting | F1 | Posts with spans caught | Civil flagged');
for (const [name, find] of systems) {
  const predicted = posts.map(({ text }) => find(text));
  const caught = predicted.filter((_, i) => posts[i].spans.length > 0).map((spans) => spans.length > 0);
  const flagged = civil.map((text) => find(text).length > 0);
  console.log([name, f1(predicted).toFixed(4), percent(caught), percent(flagged)].join(' | '));
}

for (const assumeToxic of [false, true]) {
  const all = [...posts, ...(assumeToxic ? [] : civil.map((text) => ({ text, spans: [] })))];
  const found = all.flatMap(({ text, spans }) =>
    detect(text, { assumeToxic, threshold: 0.1 }).map(({ start, end, score }) => ({
      score,
      right: spans.some((gold) => gold.start < end && gold.end > start),
    })),
  );
  const bins = Array.from({ length: 10 }, (_, bin) => found.filter(({ score }) => Math.floor(score * 10) === bin));
  const gaps = bins.map((bin) => bin.reduce((sum, { score, right }) => sum + score - Number(right), 0));
  const error = gaps.reduce((sum, gap) => sum + Math.abs(gap), 0) / found.length;
  const shares = bins.slice(1).map((bin) => percent(bin.map(({ right }) => right)));
  console.log(`\nCalibration error, assumeToxic ${assumeToxic}: ${error.toFixed(3)} on ${found.length} spans`);
  console.log(`Right, by tenths of the score from 0.1: ${shares.join(' ')}`);
}

const typed = (await readRatedPosts(folder)).trial.flatMap(({ text, raters }) =>
  detect(text).flatMap((span) => {
    const votes = labelVotes(span, raters.flat());
    const top = LABELS.filter((_, i) => votes[i] > 0 && votes[i] === Math.max(...votes));
    return top.length > 0 ? [{ label: span.label, top }] : [];
  }),
);
const right = (rows: typeof typed): string =>
  `${percent(rows.map(({ label, top }) => top.includes(label)))} of ${rows.length}`;
console.log(
  `\nLabels on trial: ${right(typed)}; always insult ${right(typed.map(({ top }) => ({ label: 'insult', top })))}`,
);
console.log(`Where the raters chose another than insult: ${right(typed.filter(({ top }) => !top.includes('insult')))}`);

const everyday = await readDataset(fileURLToPath(new URL('everyday.jsonl', import.meta.url)));
for (const [name, find] of [systems[0], systems[systems.length - 1]]) {
  const [harmless, toxic] = [false, true].map((kind) =>
    everyday.filter(({ spans }) => spans.length > 0 === kind).map(({ text }) => find(text).length > 0),
  );
  console.log(
    `Everyday sentences flagged by ${name}: ${percent(harmless)} of ${harmless.length} harmless, ${percent(toxic)} of ${toxic.length} toxic`,
  );
}

const some = posts.slice(0, 500);
const quiet = civil.filter((text) => detect(text).length === 0);
const alone = scoreSpans(
  some,
  some.map(({ text }) => detect(text)),
).f1;
for (const [name, paragraphs] of Object.entries({ 'any civil paragraphs': civil, 'unflagged ones': quiet })) {
  const documents = some.map(({ text, spans }, post) => {
    const around = Array.from({ length: 100 }, (_, i) => paragraphs[(100 * post + i) % paragraphs.length]);
    const before = around
      .splice(0, post % 101)
      .map((paragraph) => `${paragraph}\n\n`)
      .join('');
    const whole = `${before}${text}\n\n${around.join('\n\n')}`;
    const moved = spans.map(({ start, end }) => ({ start: start + before.length, end: end + before.length }));
    const all = detect(whole);
    return {
      text: whole,
      spans: moved,
      all,
      own: all.filter(({ start }) => start >= before.length && start < before.length + text.length),
    };
  });
  const [own, all] = (['own', 'all'] as const).map(
    (key) =>
      (100 *
        scoreSpans(
          documents,
          documents.map((each) => each[key]),
        ).f1) /
      alone,
  );
  console.log(
    `\nF1 kept among 100 ${name}: ${own.toFixed(1)}% within the post, ${all.toFixed(1)}% over the whole text`,
  );
}
