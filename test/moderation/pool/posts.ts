// Numbered posts in a file, and what the commands should print for them.
import * as fast from '../../../src/detect.js';
import { labelled } from '../../pipeline/toy.js';

export const LINEAR = 'test/storage/fixtures/format-1/linear';

export const makePosts = (count, repeats = 1) =>
  Array.from({ length: count }, (_, id) => ({
    text: `${id} ${`${labelled[id % labelled.length].text}. `.repeat(repeats)}`,
    id,
  }));

export const toLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** `found` is a model's spans for each post, or the options of a detector. */
export const marked = (posts, found = {}, { analyze } = fast) =>
  toLines(
    posts.map(({ text, id }, index) => {
      const { spans, attributes, flagged, reasons, unscored } = Array.isArray(found)
        ? { spans: found[index] }
        : analyze(text, found);
      return { text, spans, offsets: 'utf16', id, attributes, flagged, reasons, unscored };
    }),
  );
