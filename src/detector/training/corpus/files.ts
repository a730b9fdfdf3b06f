// Reads a source of the corpus from its files.
import { join } from 'node:path';
import type { Options } from 'csv-parse/sync';
import type { Parts } from '../../../datasets/public/civil.js';
import type { DataName } from '../../../datasets/public/sets.js';
import type { Part } from './hash.js';
import type { Labeller } from './labels.js';
import type { Lexicon } from './lexicon.js';
import { type Cells, readRecords } from './records.js';
import type { SourceText } from './types.js';

/** With `only`, the other parts may be left out. */
export type Reader = (folder: string, lexicon: Lexicon, only?: Part) => Promise<Parts<SourceText>>;

export interface Source {
  /** What its verdict is about. An audit leaves out a source without one. */
  judges?: 'toxicity' | 'identityAttack';
  /** It stands for a site that a detector has never seen, so not even a curve is fitted to it. */
  unseen?: boolean;
  read: Reader;
}

/** A file's name, its part or how to find each row's, and its labeller. */
export type SourceFile = [name: string, part: Part | ((row: Cells) => Part), label: Labeller];

export function fromFiles(set: DataName, files: SourceFile[], options?: Options): Reader {
  return async (folder, lexicon, only) => {
    const parts: Parts<SourceText> = { train: [], dev: [], test: [] };
    for (const [name, part, label] of files) {
      if (only && typeof part === 'string' && part !== only) continue;
      for (const row of await readRecords(join(folder, set, name), options)) {
        const own = typeof part === 'string' ? part : part(row);
        if (own === (only ?? own)) parts[own].push(...[label(row, lexicon)].flat());
      }
    }
    return parts;
  };
}
