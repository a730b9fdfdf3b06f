// The civil comments of Wikipedia's talk pages, in three fixed parts.
import { join } from 'node:path';
import crc32 from 'crc-32';
import { readTable } from '../table.js';
import { postKey } from './ratings.js';

export interface Parts<T> {
  train: T[];
  /** For choosing settings. */
  dev: T[];
  /** For measuring, and nothing else. */
  test: T[];
}

/** A text's checksum decides its part: half to train, a fifth to dev and the rest to test. */
export function civilPart(text: string): keyof Parts<string> {
  const tenth = (crc32.str(postKey(text)) >>> 0) % 10;
  return tenth < 5 ? 'train' : tenth < 7 ? 'dev' : 'test';
}

/** Near copies count once. */
export async function readCivil(folder: string): Promise<Parts<string>> {
  const rows = await readTable(join(folder, 'wikipedia-talk', 'gc.csv'), ['text', 'label']);
  const parts: Parts<string> = { train: [], dev: [], test: [] };
  const texts = new Map(rows.flatMap(([text, label]) => (label === '0' ? [[postKey(text), text]] : [])));
  for (const text of texts.values()) parts[civilPart(text)].push(text);
  return parts;
}
