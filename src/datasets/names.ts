// The formats that a file's name settles.
import { extname } from 'node:path';

const EXTENSIONS: Record<string, 'csv' | 'jsonl' | 'conll' | undefined> = {
  '.csv': 'csv',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.json': 'jsonl',
  '.conll': 'conll',
  '.bio': 'conll',
  '.iob': 'conll',
  '.iob2': 'conll',
};

export const formatOfName = (name: string): (typeof EXTENSIONS)[string] => EXTENSIONS[extname(name).toLowerCase()];
