// Numbered posts in a file, and what the commands should print for them.
import { detect } from '../../../src/detect.js';
import { labelled } from '../../pipeline/toy.js';

export const LINEAR = 'test/storage/fixtures/format-1/linear';

export const makePosts = (count, repeats = 1) =>
  Array.from({ length: count }, (_, id) => ({
    text: `${id} ${`${labelled[id % labelled.length].text}. `.repeat(repeats)}`,
    id,
  }));

export const toLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export const marked = (posts, spans = posts.map(({ text }) => detect(text))) =>
  toLines(posts.map(({ text, id }, index) => ({ text, spans: spans[index], offsets: 'utf16', id })));
