// A detector's verdict in every output format.
import { expect, onTestFinished, test, vi } from 'vitest';
import { markTexts } from '../../src/cli/marking.js';
import { readDataset, streamDataset } from '../../src/datasets/read.js';
import { analyze } from '../../src/detect.js';
import { localRunner } from '../../src/moderation/pool/shards.js';
import { openSystem } from '../../src/storage/open.js';
import { file } from '../datasets/files.js';

const scores = (most) => ({
  toxicity: most,
  severeToxicity: 1e-7,
  insult: 0,
  profanity: 0,
  threat: most / 2,
  identityAttack: 0,
});
const VERDICTS = {
  fine: { spans: [], flagged: false, attributes: scores(0.1) },
  veiled: { spans: [], flagged: true, attributes: scores(0.8) },
  rude: { spans: [{ start: 0, end: 4 }], flagged: true, attributes: scores(0.9) },
};
const TEXTS = Object.keys(VERDICTS);
const detector = { judge: async (texts) => texts.map((input) => VERDICTS[input.text ?? input]) };

async function print(input, format, model = detector) {
  let [stdout, stderr] = ['', ''];
  const spy = vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    stderr += text;
    return true;
  });
  onTestFinished(() => spy.mockRestore());
  for await (const piece of await markTexts(input, localRunner(model, 2), { format, output: 'out' })) stdout += piece;
  return { stdout, stderr };
}

async function fieldsOf(path) {
  const all = [];
  for await (const { fields } of streamDataset(path)) all.push(fields);
  return all;
}

test('pretty adds a line only where the spans do not show the flag', async () => {
  expect((await print(TEXTS, 'pretty')).stdout).toBe(
    'fine\n  no spans\nveiled\n  no spans\n  flagged: toxicity 0.80, threat 0.40\n' + '[rude]\n  0-4 "rude"\n',
  );
  const withLabel = (label) => ({
    judge: async () => [{ spans: [{ start: 0, end: 4, label }], flagged: true, attributes: { threat: 0.9 } }],
  });
  expect((await print(['rude'], 'pretty', withLabel('insult'))).stdout).toContain('flagged: threat 0.90');
  expect((await print(['rude'], 'pretty', withLabel('threat'))).stdout).not.toContain('flagged');
});

test('html counts a flag without a span', async () => {
  expect((await print(TEXTS, 'html')).stdout).toMatch(/2 of 3 rows flagged.*threat 0\.45.*threat 0\.40.*not flagged/s);
});

test('CoNLL has a comment for it, and still reads back', async () => {
  const { stdout } = await print(['veiled', 'fine', 'rude'], 'conll');
  expect(stdout).toBe('# flagged = toxicity 0.80, threat 0.40\nveiled\tO\n\nfine\tO\n\nrude\tB\n\n');
  for (const name of ['out.conll', 'out.txt']) {
    expect((await readDataset(file(name, stdout))).map(({ text }) => text)).toEqual(['veiled', 'fine', 'rude']);
    expect((await print(file(name, stdout), 'conll')).stdout).toBe(stdout.replace(/\t./g, '$&$&'));
  }
});

test('submission lines leave it to a count on standard error', async () => {
  expect(await print([...TEXTS, 'veiled'], 'semeval')).toEqual({
    stdout: '0\t[]\n1\t[]\n2\t[0, 1, 2, 3]\n3\t[]\n',
    stderr: expect.stringContaining('a flag without a span: 2 rows'),
  });
  expect((await print(['fine', 'rude'], 'semeval')).stderr).toBe('');
});

test.each(
  ['jsonl', 'csv'].flatMap((format) => [
    [format, {}, 'attributes', 'flagged'],
    [format, { flagged: 'by Ann' }, 'attributes', 'toxspan_flagged'],
    [format, { attributes: '{"toxicity":1}' }, 'toxspan_attributes', 'flagged'],
    [format, { flagged: 'a', toxspan_flagged: 'b', attributes: 'c' }, 'toxspan_attributes', 'toxspan_toxspan_flagged'],
  ]),
)('%s with the fields %j gets %s and %s, also on a second run', async (format, own, attributes, flagged) => {
  const cell = format === 'csv' ? JSON.stringify : (value) => value;
  const expected = (verdict) => ({ ...own, [attributes]: cell(verdict.attributes), [flagged]: cell(verdict.flagged) });
  const input = file('in.jsonl', JSON.stringify({ text: 'veiled', ...own }));
  const first = file(`first.${format}`, (await print(input, format)).stdout);
  expect(await fieldsOf(first)).toEqual([expected(VERDICTS.veiled)]);
  const lenient = { judge: async () => [VERDICTS.fine] };
  const [{ goldSpans, ...fields }] = await fieldsOf(
    file(`next.${format}`, (await print(first, format, lenient)).stdout),
  );
  expect(fields).toEqual(expected(VERDICTS.fine));
});

test("a CSV column holds only our flags, or only the user's", async () => {
  const rows = ['{"text": "veiled"}', '{"text": "fine", "flagged": "yes"}'];
  const run = async (lines) => {
    const { stdout, stderr } = await print(file('in.jsonl', lines.join('\n')), 'csv');
    return { stderr, fields: await fieldsOf(file('out.csv', stdout)) };
  };
  expect(await run(rows)).toMatchObject({
    fields: [{ flagged: 'true' }, { flagged: 'false' }],
    stderr: expect.stringContaining('is left out'),
  });
  expect((await run(rows.toReversed())).fields).toMatchObject([
    { flagged: 'yes', toxspan_flagged: 'false' },
    { flagged: '', toxspan_flagged: 'true' },
  ]);
});

test('a model that gives no verdict adds no field', async () => {
  const { stdout } = await print(['fine'], 'jsonl', { predict: async () => [[]] });
  expect(JSON.parse(stdout)).toEqual({ text: 'fine', spans: [], offsets: 'utf16' });
});

test('a lone detector keeps its verdict under any way to decode', async () => {
  const text = 'Thanks for the article.';
  const { attributes } = analyze(text);
  for (const [choice, flagged] of [
    [{ threshold: 0 }, true],
    [{ threshold: 0.9 }, false],
    [{ gate: 0 }, true],
    [{ gate: 0.9 }, false],
  ]) {
    expect(await (await openSystem(choice)).judge([text])).toMatchObject([{ flagged, attributes }]);
  }
});
