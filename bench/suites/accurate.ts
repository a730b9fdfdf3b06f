// The accurate detector on one thread: against Detoxify's model, and in batches. Needs `npm run build`.
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { readDataset } from '../../src/datasets/index.js';
import { compare, dataFile, Unavailable } from '../harness.js';

const built = (entry: string): URL => new URL(`../../dist/${entry}.js`, import.meta.url);
if (!existsSync(built('accurate'))) throw new Unavailable('needs npm run build');

const { loadAccurate, loadAccurateOn }: typeof import('../../src/accurate.js') = await import(built('accurate').href);
const { plainBackend }: typeof import('../../src/index.js') = await import(built('index').href);
const [detector, batching] = [await loadAccurate(), await loadAccurateOn(plainBackend())];
const posts = (await readDataset(dataFile('semeval2021/tsd_trial.csv'))).map(({ text }) => text);
const texts = posts.slice(0, 50);

await compare({
  work: `The accurate detector, ${texts.length} trial posts one by one`,
  peer: 'toxic-bert in PyTorch',
  goal: 6,
  rounds: 5,
  ours: () => texts.filter((text) => detector.detect(text).length > 0).length,
  theirs: { python: 'toxic_bert.one_by_one', input: { model: 'unitary/toxic-bert', texts } },
  agree: (ours, theirs: number[]) => `flags ${ours}, against ${theirs.filter((chance) => chance >= 0.5).length}`,
});

const short = posts.filter(({ length }) => length <= 50).slice(0, 50);
await compare({
  work: `The accurate detector, ${short.length} short posts together`,
  peer: 'one by one',
  rounds: 5,
  ours: () => Promise.all(short.map((text) => batching.detect(text))),
  theirs: () => short.map((text) => detector.detect(text)),
  agree(ours, theirs) {
    if (!isDeepStrictEqual(ours, theirs)) throw new Error('a batch changes the results');
  },
});
