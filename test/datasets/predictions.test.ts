import { expect, test } from 'vitest';
import { readPredictions } from '../../src/datasets/index.js';
import { file, write } from './files.js';

const gold = [
  { text: '🙂  idiot!', spans: [{ start: 4, end: 9 }] },
  { text: '', spans: [] },
  { text: 'hello', spans: [] },
];
const spans = gold.map((row) => row.spans);
const lines = '0\t[3, 4, 5, 6, 7]\n1\t[]\n2\t[]\n';

test('submission lines count rows from 0, and code points', async () => {
  expect(await write(gold, { format: 'semeval' })).toBe(lines);
});

test.each(['semeval', 'jsonl', 'csv', 'conll'])('reads predictions in %s', async (format) => {
  expect(await readPredictions(file('p.txt', await write(gold, { format })), gold)).toEqual(spans);
});

test.each([
  ['p.txt', '2\t[]\r\n\r\n0 [3,4,5,6,7]\r\n1\t[]'],
  ['p.csv', '0,"[3, 4, 5, 6, 7]"\n1,[]\n2,[]\n'],
  ['p.csv', 'Run 1\nid,spans\n"2","[]"\n"0","[3, 4, 5, 6, 7]"\n1.0,[]\n'],
  ['p.csv', 'spans\n"[3, 4, 5, 6, 7]"\n[]\n[]\n'],
  ['p.jsonl', '{"spans": [[3, 8]], "offsets": "codepoints"}\n{"spans": []}\n{"spans": []}\n'],
])('reads %s holding %j', async (name, content) => {
  expect(await readPredictions(file(name, content), gold)).toEqual(spans);
});

test.each([
  ['0\t[]\n1\t[]\n', /none of its 2 predictions is for gold row 2/],
  ['1\t[]\n2\t[]\n3\t[]\n', /gold row 0; rows count from 0/],
  ['', /none of its 0 predictions/],
  [`${lines}3\t[]\n`, /line 4: this predicts row 3, but the gold has 3 rows/],
  ['0\t[]\n0\t[]\n', /line 2: row 0 is predicted twice/],
  ['0\t[]\n1\t[0]\n', /line 2: offset 0 is not a position/],
  ['n/a\t[]\n1\t[]\n', /line 1: expected a row index/],
  ['oops\n', /this is not submission lines/],
  ['0\t[]\noops\n', /line 2: expected a row index/],
  ['{"text": "hello", "spans": []}\n', /line 1: the text is "hello", but at gold row 0 it is "🙂/],
  ['idiot\tB\n!\tO\n', /line 1: the text is "idiot !"/],
])('refuses %j', (content, message) =>
  expect(readPredictions(file('p.txt', content), gold, { onWarning() {} })).rejects.toThrow(message),
);

test.each([
  ['0\t[]\n1\t[0]\n2\t[]\n3\t[1]\n4\t[]\n'],
  ['3\t[1]\n2\t[99]\n1\t[0]\n'],
  ['spans\n[]\n[0]\n[]\n[1]\n[]\n'],
  ['spans,text\n[],x\n[0],ab\n[],y\n[1],cd\n[],z\n'],
  ['spans,text\n[0],ab\n[1],cd\n'],
  ['spans,text\n[0],ab\n[],y\n[1],cd\n'],
])('pairs %j with the gold rows 1 and 3 of 5', async (content) => {
  const skippedRows = new Set([0, 2, 4]);
  expect(await readPredictions(file('p.csv', content), [{ text: 'ab' }, { text: 'cd' }], { skippedRows })).toEqual([
    [{ start: 0, end: 1 }],
    [{ start: 1, end: 2 }],
  ]);
});

test.each(['0\t[0]\n1\t[1]\n', 'spans\n[0]\n[1]\n'])('refuses %j, which may not count a skipped row', (content) =>
  expect(
    readPredictions(file('p.csv', content), [{ text: 'ab' }, { text: 'cd' }], { skippedRows: new Set([1]) }),
  ).rejects.toThrow('the skipped ones too'),
);
