// Spans that a file gives by their words alone.
import { readPredictions } from 'toxspan/node';
import { expect, test } from 'vitest';
import { file, read, warnings } from './files.js';

const text = '🙂 Ada met Ada';
const lines = (...records) => records.map((record) => JSON.stringify(record)).join('\n');

test('quotations are placed, need no unit, and keep their other keys', async () => {
  const spans = [{ text: 'ada', label: 'PER', score: 0.5, start: null }, 'Ada'];
  const expected = [
    { start: 3, end: 6, label: 'PER', score: 0.5 },
    { start: 11, end: 14 },
  ];
  expect(await read('a.jsonl', lines({ text, spans }))).toEqual([{ text, spans: expected }]);
  const cell = JSON.stringify(spans).replaceAll('"', '""');
  expect(await read('a.csv', `text,spans\n${text},"${cell}"\n`)).toEqual([{ text, spans: expected }]);
});

test('spans with offsets keep them, beside quotations', async () => {
  const [{ spans }] = await read('a.jsonl', lines({ text: 'a b a', spans: ['b', { start: 4, end: 5, text: 'a' }] }));
  expect(spans.map(({ start }) => start)).toEqual([4, 2]);
});

test('one warning counts those without a place', async () => {
  const content = lines({ text, spans: ['Ada'] }, { text, spans: ['Bob', 'Eve'] }, { text, spans: ['Joe'] });
  expect(await warnings((options) => read('a.jsonl', content, options))).toEqual([
    expect.stringMatching(/3 quotations are not in their texts, and are left out; the first is "Bob" at .*line 2$/),
  ]);
});

test("predictions without texts are placed on the gold's", async () => {
  const path = file('p.jsonl', lines({ spans: ['met', 'Bob'] }));
  const messages = await warnings(async (options) => {
    expect(await readPredictions(path, [{ text }], options)).toEqual([[{ start: 7, end: 10 }]]);
  });
  expect(messages).toEqual([expect.stringContaining('1 quotation is not in its text')]);
});

test('a label under another name is refused', async () => {
  await expect(read('a.jsonl', lines({ text, spans: [{ text: 'Ada', type: 'PER' }] }))).rejects.toThrow('rename type');
});
