// The data of a grid's runs, each part read once and only when a run needs it.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ToxspanError } from '../../common/errors.js';
import { readCivil } from '../../datasets/civil.js';
import type { DataName } from '../../datasets/public.js';
import { postKey, type Ratings, readRatings } from '../../datasets/ratings.js';
import { readDataset, streamDataset } from '../../datasets/read.js';
import type { Example } from '../../spans/types.js';
import type { GridProtocol, GridRun } from './grid.js';

export type Checksums = Record<string, { sha256: string }>;

const FILES = {
  semeval2021: ['tsd_train.csv', 'tsd_trial.csv', 'tsd_test.csv'],
  'toxic-spans-ratings': ['comments.csv', 'annotations.csv', 'spans.csv'],
  'wikipedia-talk': ['gc.csv'],
};

export function setsOf({ unlabelled }: GridRun, protocol: GridProtocol): (keyof typeof FILES & DataName)[] {
  if (protocol === 'official') return ['semeval2021'];
  return ['semeval2021', 'toxic-spans-ratings', ...(unlabelled === 'wikipedia-talk' ? ([unlabelled] as const) : [])];
}

/** Streamed, since word vectors can take gigabytes. */
async function fileChecksum(path: string): Promise<string> {
  if (!existsSync(path)) throw new ToxspanError(`the file ${path} is missing`);
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

export class Corpus {
  readonly #read = new Map<string, Promise<unknown>>();

  constructor(readonly folder: string) {}

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.#read.has(key)) this.#read.set(key, read());
    return this.#read.get(key) as Promise<T>;
  }

  split(name: 'train' | 'trial' | 'test'): Promise<Example[]> {
    return this.#once(name, () => readDataset(join(this.folder, 'semeval2021', `tsd_${name}.csv`)));
  }

  #ratings(): Promise<Ratings> {
    return this.#once('ratings', () => readRatings(this.folder));
  }

  async training(protocol: GridProtocol): Promise<Example[]> {
    return protocol === 'official' ? this.split('train') : (await this.#ratings()).train;
  }

  /** The labellings of trial that choices are made on: the published one first. */
  async trials(protocol: GridProtocol): Promise<Example[][]> {
    const trial = await this.split('trial');
    return protocol === 'official' ? [trial] : [trial, (await this.#ratings()).strictTrial];
  }

  /** The texts of a source, less any post of trial or test. */
  async unlabelled(source: string): Promise<string[]> {
    const heldOut = new Set(
      [...(await this.split('trial')), ...(await this.split('test'))].map(({ text }) => postKey(text)),
    );
    const texts: string[] = source === 'wikipedia-talk' ? (await readCivil(this.folder)).train : [];
    if (source !== 'wikipedia-talk')
      for await (const { text } of streamDataset(source, { requireSpans: false })) texts.push(text);
    return texts.filter((text) => !heldOut.has(postKey(text)));
  }

  async checksums(run: GridRun, protocol: GridProtocol): Promise<Checksums> {
    const paths = setsOf(run, protocol).flatMap((set) => FILES[set].map((name) => join(this.folder, set, name)));
    const own = [run.vectors, run.unlabelled === 'wikipedia-talk' ? undefined : run.unlabelled];
    if (run.vectors && !existsSync(run.vectors)) {
      throw new ToxspanError(`the file ${run.vectors} is missing; --vectors takes a GloVe or fastText text file`);
    }
    const sums: Checksums = {};
    for (const path of [...paths, ...own.filter((path) => path !== undefined)]) {
      const name = basename(path) in sums ? path : basename(path);
      sums[name] = { sha256: await this.#once(`sum ${path}`, () => fileChecksum(path)) };
    }
    return sums;
  }
}
