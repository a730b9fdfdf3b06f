// The data of a grid's runs, each part read once and only when a run needs it.

import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ToxspanError } from '../../common/errors.js';
import { sha256 } from '../../common/sha256.js';
import { readCivil } from '../../datasets/public/civil.js';
import type { DataName } from '../../datasets/public/download.js';
import {
  postKey,
  type Ratings,
  readRatedPosts,
  readRatings,
  splitRatedPosts,
  strictExample,
} from '../../datasets/public/ratings.js';
import { readDataset, streamDataset } from '../../datasets/read.js';
import type { Warn } from '../../datasets/types.js';
import { type Metric, metricFor } from '../../metrics/metric.js';
import type { Input } from '../../pipeline/documents.js';
import { checkedDocuments, type TrainingExample } from '../../pipeline/training/data.js';
import { attributeName } from '../../spans/attributes.js';
import type { Example } from '../../spans/types.js';
import { wordTokenizer } from '../../steps/words.js';
import { columnsOf, type Grid, type GridProtocol, type GridRun, protocolOf } from './grid.js';

export type Checksums = Record<string, { sha256: string }>;

/** The sets that choices are made on. */
export type ChoiceSet = 'trial' | 'strictTrial' | 'heldOut' | 'dev';

/** What decides the posts that a run learns from and chooses on. */
export interface Diet {
  protocol: GridProtocol;
  holdOut?: boolean;
}

const FILES = {
  semeval2021: ['tsd_train.csv', 'tsd_trial.csv', 'tsd_test.csv'],
  'toxic-spans-ratings': ['comments.csv', 'annotations.csv', 'spans.csv'],
  'wikipedia-talk': ['gc.csv'],
};

export function setsOf({ unlabelled }: GridRun, protocol: GridProtocol): (keyof typeof FILES & DataName)[] {
  const sets = {
    official: ['semeval2021'],
    'extra-data': ['semeval2021', 'toxic-spans-ratings'],
    'own-data': [],
  } as const;
  return [...sets[protocol], ...(unlabelled === 'wikipedia-talk' ? ([unlabelled] as const) : [])];
}

/** Streamed, since word vectors can take gigabytes. */
async function fileChecksum(path: string): Promise<string> {
  if (!existsSync(path)) throw new ToxspanError(`the file ${path} is missing`);
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

/** Whether a text is none of these posts, whatever its letter case, spaces and punctuation. */
function outside(posts: readonly Example[]): (post: { text: string }) => boolean {
  const keys = new Set(posts.map(({ text }) => postKey(text)));
  return ({ text }) => !keys.has(postKey(text));
}

function checkedSplit(name: string, examples: readonly Example[]): Example[] {
  checkedDocuments(name, examples, wordTokenizer());
  return [...examples];
}

export class Corpus {
  readonly #read = new Map<string, Promise<unknown>>();

  constructor(
    readonly folder: string,
    readonly grid: Grid,
    readonly onWarning?: Warn,
  ) {}

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.#read.has(key)) this.#read.set(key, read());
    return this.#read.get(key) as Promise<T>;
  }

  /** SemEval's dev split is trial. A split that the user does not name has no posts. */
  split(name: 'train' | 'dev' | 'test'): Promise<Example[]> {
    return this.#once(name, async () => {
      if (!this.grid.data)
        return readDataset(join(this.folder, 'semeval2021', `tsd_${name === 'dev' ? 'trial' : name}.csv`));
      const { train, dev, test, ...options } = this.grid.data;
      const path = { train, dev, test }[name];
      if (!path) return [];
      if (typeof path !== 'string') return checkedSplit(name, path);
      const posts = await readDataset(path, { ...options, featureColumns: this.#columns(), onWarning: this.onWarning });
      if (posts.length === 0) throw new ToxspanError(`${path}: there are no posts`);
      return posts;
    });
  }

  #columns(): string | undefined {
    return [...new Set(Object.keys(this.grid.runs).flatMap((name) => columnsOf(this.grid, name)))].join() || undefined;
  }

  async metric(): Promise<Metric> {
    return this.grid.metric ?? (this.grid.data ? metricFor(await this.split('train')) : 'f1');
  }

  #ratings(): Promise<Ratings> {
    return this.#once('ratings', () => readRatings(this.folder));
  }

  #heldOut(): Promise<Example[]> {
    return this.#once('held out', async () => (await splitRatedPosts(this.folder)).dev.map(strictExample));
  }

  async training({ protocol, holdOut }: Diet): Promise<Example[]> {
    if (protocol !== 'extra-data') return this.split('train');
    const { train } = await this.#ratings();
    return holdOut ? train.filter(outside(await this.#heldOut())) : train;
  }

  /** Whether each training post's gold is empty. With the raters' shares, that is its strict gold. */
  async emptiness(diet: Diet): Promise<boolean[]> {
    const posts = await this.training(diet);
    if (diet.protocol !== 'extra-data') return posts.map(({ spans }) => spans.length === 0);
    const strict = await this.#once('strict', async () => (await readRatedPosts(this.folder)).train.map(strictExample));
    const empty = new Set(strict.flatMap(({ text, spans }) => (spans.length === 0 ? text : [])));
    return posts.map(({ text }) => empty.has(text));
  }

  /** Choices are made on the posts of all these sets together. */
  async choiceSets({ protocol, holdOut }: Diet): Promise<[ChoiceSet, Example[]][]> {
    const dev = await this.split('dev');
    if (protocol === 'own-data') return dev.length > 0 ? [['dev', dev]] : [];
    const sets: [ChoiceSet, Example[]][] = [['trial', dev]];
    if (protocol === 'extra-data') sets.push(['strictTrial', (await this.#ratings()).strictTrial]);
    if (holdOut) sets.push(['heldOut', await this.#heldOut()]);
    return sets;
  }

  /** The indices of the posts that are not in the train split. */
  async unseen(posts: readonly Example[]): Promise<number[]> {
    const isNew = await this.#once('unseen', async () => outside(await this.split('train')));
    return [...posts.keys()].filter((post) => isNew(posts[post]));
  }

  /** The texts of a source, less any post that is chosen or scored on. */
  async unlabelled(source: string, diet: Diet): Promise<Input[]> {
    const texts: Exclude<Input, string>[] = [];
    if (source === 'wikipedia-talk') for (const text of (await readCivil(this.folder)).train) texts.push({ text });
    else {
      const { data } = this.grid;
      const options = data && { textColumn: data.textColumn, featureColumns: this.#columns() };
      const rows = streamDataset(source, { ...options, onWarning: this.onWarning, requireSpans: false });
      for await (const { text, tokens } of rows) texts.push(data ? { text, tokens } : { text });
    }
    const chosenOn = (await this.choiceSets(diet)).flatMap(([, posts]) => posts);
    return texts.filter(outside([...chosenOn, ...(await this.split('test'))]));
  }

  /** Of what a run reads in a user's split, which may lie in several files. SemEval's files are in `checksums`. */
  async contentChecksum(split: 'train' | 'dev' | 'test', run: string): Promise<string | undefined> {
    if (!this.grid.data?.[split]) return undefined;
    const names = columnsOf(this.grid, run).map(attributeName).sort();
    // A file's tokens have only the columns that are read, but a step may read any that those in memory have.
    const rest = ({ tokens, targets }: TrainingExample): unknown[] =>
      typeof this.grid.data?.[split] === 'string' ? [] : [tokens?.map(({ attributes }) => attributes), targets];
    const read = ({ text, spans, tokens }: Example): unknown[] => [
      text,
      spans.map(({ start, end, label, score }) => [start, end, label, score]),
      tokens?.map(({ text, start, end, attributes }) => [text, start, end, names.map((name) => attributes?.[name])]),
    ];
    return this.#once(`content ${split} ${names}`, async () =>
      sha256((await this.split(split)).map((post) => sha256(JSON.stringify([...read(post), ...rest(post)]))).join()),
    );
  }

  /** A user's test file is left out, so that naming one later trains nothing again. */
  async checksums(name: string): Promise<Checksums> {
    const run = this.grid.runs[name];
    const protocol = protocolOf(this.grid, name);
    const paths = setsOf(run, protocol).flatMap((set) => FILES[set].map((name) => join(this.folder, set, name)));
    const own = [run.vectors, run.unlabelled === 'wikipedia-talk' ? undefined : run.unlabelled];
    if (run.vectors && !existsSync(run.vectors)) {
      throw new ToxspanError(`the file ${run.vectors} is missing; --vectors takes a GloVe or fastText text file`);
    }
    const sums: Checksums = {};
    for (const split of ['train', 'dev'] as const) {
      const sum = await this.contentChecksum(split, name);
      if (sum) sums[split] = { sha256: sum };
    }
    for (const path of [...paths, ...own.filter((path) => path !== undefined)]) {
      sums[basename(path) in sums ? path : basename(path)] = {
        sha256: await this.#once(`sum ${path}`, () => fileChecksum(path)),
      };
    }
    return sums;
  }
}
