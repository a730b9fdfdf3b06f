import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { modelFromFiles, pipeline } from 'toxspan';
import { readWordVectors, softmaxHead, tfjsSteps, wordEmbeddings } from 'toxspan/tfjs';
import { describe, expect, test } from 'vitest';
import { loadBackend } from '../../../src/backends/load.js';
import { scratchFolder } from '../../support/environment.js';

const GLOVE = 'the 1 2\nFool 3 4\nfool 5 6\ndolt 3 4.5\nrare 7 8\nidiot -1e1 0\n';

async function read(text, options) {
  const { words, vectors } = await readWordVectors(text.split('\n'), { source: 'v.txt', ...options });
  const width = vectors.shape[1];
  return Object.fromEntries(words.map((word, row) => [word, [...vectors.data.slice(row * width, (row + 1) * width)]]));
}

describe('readWordVectors', () => {
  test.for([
    ['GloVe', 'a 1 2\nb 3 4'],
    ["fastText's header and trailing spaces", '2 2\na 1 2 \nb 3 4 \n'],
    ['tabs, CRLF and blank lines', '\r\na\t1\t2\r\n\r\nb  3  4\r\n'],
    ['a byte-order mark', '\ufeffa 1 2\nb 3 4'],
  ])('reads %s', async ([, text]) => {
    expect(await read(text)).toEqual({ a: [1, 2], b: [3, 4] });
  });

  test('keeps words that hold spaces or are numbers', async () => {
    const words = Object.keys(await read('a 1 2\n. . . 1 2\n1\u00a01/2 1 2\n\u3000 1 2\n1.5 1 2'));
    expect(words).toEqual(['a', '. . .', '1\u00a01/2', '\u3000', '1.5']);
  });

  test('takes the top of the file and the words asked for, lowercased and at unit length', async () => {
    const options = { maxWords: 2, keep: new Set(['idiot', 'absent']), lowercase: true, normalize: true };
    const close = (...values) => values.map((value) => expect.closeTo(value, 3));
    expect(await read(GLOVE, options)).toEqual({ the: close(0.447, 0.894), fool: close(0.6, 0.8), idiot: [-1, 0] });
  });

  test.for([
    ['a 1 2\nb 3', 'v.txt, line 2: expected a word and 2 numbers with spaces between, but found 2 fields'],
    ['a 1 2\n\nb 3 4 5', 'v.txt, line 3: expected a word and 2 numbers'],
    ['a 1 2\nb 3 4,5', 'v.txt, line 2: expected a number, but found "4,5"'],
    ['a 1 nan', 'v.txt, line 1: expected a number, but found "nan"'],
    ['a,1,2', 'v.txt, line 1: expected a word and its numbers with spaces between'],
    ['3 2\na 1 2\nb 3 4', 'v.txt: the first line promises 3 words, but 2 follow'],
    ['', 'v.txt: expected lines of a word and its numbers, but found none'],
  ])('refuses %j', async ([text, message]) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});

describe('wordEmbeddings', () => {
  const examples = [
    { text: 'the fool', spans: [{ start: 4, end: 8 }] },
    { text: 'the idiot the novel novel', spans: [] },
  ];

  async function trained(options) {
    const vectors = join(scratchFolder(), 'vectors.txt.gz');
    writeFileSync(vectors, gzipSync(GLOVE));
    const model = await pipeline()
      .embed(wordEmbeddings({ vectors, maxWords: 3, ...options }))
      .head(softmaxHead())
      .backend(await loadBackend('plain'))
      .build();
    await model.train(examples, { epochs: 100, learningRate: 0.1 });
    writeFileSync(vectors, '');
    return { model, table: [...model.network.parameters[0].data] };
  }

  test('keeps frequent and training words frozen, and the saved model needs no file', async () => {
    const { model, table } = await trained();
    expect(table).toEqual([0, 0, 1, 2, 3, 4, 3, 4.5, -10, 0]);
    // "dolt" is in no training text, but lies near "fool".
    const [spans] = await modelFromFiles(model.save(), { steps: tfjsSteps }).predict(['the DOLT']);
    expect(spans).toMatchObject([{ start: 4, end: 8 }]);
  });

  test('unfrozen, it adds common training words and changes only the rows that training used', async () => {
    const { table } = await trained({ frozen: false });
    expect(table).toHaveLength(12);
    expect([...table.slice(0, 2), ...table.slice(6, 8)]).toEqual([0, 0, 3, 4.5]);
    expect(table.slice(4, 6)).not.toEqual([3, 4]);
    expect(table.slice(10)).not.toEqual([0, 0]);
  });

  test("refuses a width that is not the file's, and a missing file", async () => {
    await expect(trained({ width: 3 })).rejects.toThrow(/width is 3, but the vectors in .* have 2/);
    await expect(trained({ vectors: 'absent.vec' })).rejects.toThrow('cannot read absent.vec');
  });
});
