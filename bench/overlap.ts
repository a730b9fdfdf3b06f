// How much of SemEval's trial and test posts occurs in the detectors' corpus, whole or in part. It shares no code
// with the corpus's own filters. Run: npx tsx bench/overlap.ts
import { dirname } from 'node:path';
import { readDataset } from '../src/datasets/index.js';
import { readCorpus } from '../src/detector/training/corpus/index.js';
import { dataFile } from './harness.js';

const RUN = 8;
/** A shorter post, such as "You are an idiot", is said by many people. */
const TELLING = 5;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const runsOf = (words: string[], size: number): string[] =>
  Array.from({ length: words.length - size + 1 }, (_, first) => words.slice(first, first + size).join(' '));
const split = (name: string) => readDataset(dataFile(`semeval2021/tsd_${name}.csv`));

const posts = { trial: await split('trial'), test: await split('test') };
const wanted = new Set(
  Object.values(posts).flatMap((some) =>
    some.map(({ text }) => wordsOf(text)).flatMap((words) => runsOf(words, Math.min(RUN, words.length))),
  ),
);
const sources = {
  'the official train split': await split('train'),
  "the detectors' corpus": (await readCorpus(dirname(dirname(dataFile('semeval2021/tsd_train.csv'))))).train,
};

console.log(`Posts | In | Equal to a text | Whole inside one | Half or more, in runs of ${RUN} words | Any such run`);
for (const [source, texts] of Object.entries(sources)) {
  const [whole, found] = [new Set<string>(), new Set<string>()];
  for (const words of texts.map(({ text }) => wordsOf(text))) {
    whole.add(words.join(' '));
    for (let size = TELLING; size <= RUN; size++)
      for (const run of runsOf(words, size)) if (wanted.has(run)) found.add(run);
  }
  for (const [name, some] of Object.entries(posts)) {
    const all = some.map(({ text }) => wordsOf(text));
    const shares = all
      .filter((words) => words.length >= TELLING)
      .map((words) => {
        const size = Math.min(RUN, words.length);
        const covered = words.map(() => 0);
        for (const [first, run] of runsOf(words, size).entries())
          if (found.has(run)) covered.fill(1, first, first + size);
        return covered.reduce((a, b) => a + b) / words.length;
      });
    const equal = all.filter((words) => whole.has(words.join(' '))).length;
    const counts = [1, 0.5, Number.MIN_VALUE].map((least) => shares.filter((share) => share >= least).length);
    console.log([name, source, equal, ...counts].join(' | '));
  }
}
