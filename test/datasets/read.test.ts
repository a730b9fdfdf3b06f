import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDataset, writeDataset } from '../../src/datasets/index.js';
import { dataFile, scratchFolder } from '../support/environment.js';
import { bytes, file, read, rows, write } from './files.js';

const texts = async (source) => (await rows(source, { requireSpans: false })).map((row) => row.text);

describe('texts without spans', () => {
  test.each([
    [['you idiot', '', ' "quoted", too ']],
    [['text, call me', 'bye']],
    [['text', 'bye']],
    [['you and I', 'plan B']],
    [['{sic} you idiot']],
    [['[', '1 [citation needed]']],
    [['1 [2]', 'bye']],
  ])('%j is a text a line', async (lines) => expect(await texts(bytes(lines.join('\r\n')))).toEqual(lines));

  test.each(['id,text\n1,hi\n', '{"text": "hi"}\n', 'hi\tO\n'])('%j is recognised in a stream', async (content) => {
    expect(await texts(bytes(content))).toEqual(['hi']);
  });

  test('a line that never ends is refused at the limit', async () => {
    async function* endless() {
      for (;;) yield Buffer.alloc(65_536, 'a');
    }
    await expect(texts(endless())).rejects.toThrow('line 1: the line is past the limit of 20000000');
  });

  test('are no data set', () =>
    expect(read('a.txt', 'you idiot\n')).rejects.toThrow(/a\.txt: this is not a table.*--from/));
});

test('a folder is read in name order, without hidden files and subfolders', async () => {
  const folder = scratchFolder();
  await expect(readDataset(folder)).rejects.toThrow('has no files');
  mkdirSync(join(folder, 'old'));
  const contents = { 'b.csv': 'spans,text\n[],b', 'a.conll': 'a O', '.DS_Store': '\0' };
  for (const [name, content] of Object.entries(contents)) writeFileSync(join(folder, name), content);
  expect(await texts(folder)).toEqual(['a', 'b']);
});

test('a wrong path or option is named', async () => {
  await expect(readDataset('nowhere.csv')).rejects.toThrow('nowhere.csv: there is no such file');
  await expect(readDataset('a.csv', { column: 'x' })).rejects.toThrow('unknown option "column"');
  await expect(writeDataset('a.txt', [])).rejects.toThrow('give the format');
});

test('a failed write leaves the old file, and nothing else', async () => {
  const path = file('a.jsonl', 'old');
  const items = [
    { text: 'a', spans: [] },
    { text: 'b', spans: [{ start: 0, end: 2 }] },
  ];
  await expect(writeDataset(path, items)).rejects.toThrow(/row 1: .*outside the text/);
  expect(readFileSync(path, 'utf8')).toBe('old');
  expect(readdirSync(dirname(path))).toEqual(['a.jsonl']);
});

describe('the public data', () => {
  test.for([
    ['train', 7939],
    ['trial', 690],
    ['test', 2000],
  ])('SemEval %s opens whole, and survives writing', async ([split, count], context) => {
    const examples = await readDataset(dataFile(context, `semeval2021/tsd_${split}.csv`));
    expect(examples).toHaveLength(count);
    expect(await readDataset(bytes(await write(examples, { format: 'csv' })))).toEqual(examples);
  });

  // The counts are of blank lines, of other lines, and of B tags in the files.
  test.for([
    ['wnut17/wnut17train.conll', 3394, 62_730, 1975],
    ['wnut17/emerging.dev.conll', 1009, 15_733, 836],
    ['wnut17/emerging.test.annotated', 1287, 23_394, 1079],
    ['litbank', 8562, 210_532, 13_912],
  ])('%s opens whole, and survives writing', async ([name, ...counts], context) => {
    const examples = await readDataset(dataFile(context, name));
    const total = (key) => examples.reduce((sum, example) => sum + example[key].length, 0);
    expect([examples.length, total('tokens'), total('spans')]).toEqual(counts);
    const again = await readDataset(bytes(await write(examples, { format: 'conll' })));
    expect(JSON.stringify(again) === JSON.stringify(examples)).toBe(true);
  });
});
