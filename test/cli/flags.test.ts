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
const clean = { spans: [], flagged: false, reasons: [], attributes: scores(0.1), unscored: [] };
const VERDICTS = {
  fine: clean,
  hola: { ...clean, unscored: [{ start: 0, end: 4, reason: 'language' }] },
  rude: {
    ...clean,
    spans: [{ start: 0, end: 4 }],
    flagged: true,
    reasons: [{ by: 'threat', score: 0.45 }],
    attributes: scores(0.9),
  },
};
const TEXTS = Object.keys(VERDICTS);
const detector = { judge: async (texts) => texts.map((input) => VERDICTS[input.text ?? input]) };

async function print(input, format, model = detector, flags = {}) {
  let [stdout, stderr] = ['', ''];
  const spy = vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    stderr += text;
    return true;
  });
  onTestFinished(() => spy.mockRestore());
  for await (const piece of await markTexts(input, localRunner(model, 2), { format, output: 'out', ...flags }))
    stdout += piece;
  return { stdout, stderr };
}

async function fieldsOf(path) {
  const all = [];
  for await (const { fields } of streamDataset(path)) all.push(fields);
  return all;
}

test('the terminal and the page give the reasons, and say what was not judged', async () => {
  expect((await print(TEXTS, 'pretty')).stdout).toBe(
    'fine\n  no spans\nhola\n  0-4 "hola" not judged: another language\n[rude]\n  0-4 "rude"\n  flagged: threat 0.45\n',
  );
  expect((await print(TEXTS, 'html')).stdout).toMatch(
    /1 of 3 rows flagged, 1 more not judged.*>flagged: threat 0\.45<.*>not judged: another language<.*>not flagged</s,
  );
});

test('CoNLL has a comment for what was not judged, and still reads back', async () => {
  const { stdout } = await print(TEXTS, 'conll');
  expect(stdout).toBe('fine\tO\n\n# not_judged = another language\nhola\tO\n\nrude\tB\n\n');
  for (const name of ['out.conll', 'out.txt']) {
    expect((await readDataset(file(name, stdout))).map(({ text }) => text)).toEqual(TEXTS);
    expect((await print(file(name, stdout), 'conll')).stdout).toBe(stdout.replace(/\t./g, '$&$&'));
  }
});

test('submission lines leave it to a count on standard error', async () => {
  expect(await print([...TEXTS, 'hola'], 'semeval')).toEqual({
    stdout: '0\t[]\n1\t[]\n2\t[0, 1, 2, 3]\n3\t[]\n',
    stderr: expect.stringContaining('may score too low: 2 rows'),
  });
});

test.each([
  ['jsonl', {}, [{ start: 4, end: 10, reason: 'mention' }]],
  ['jsonl', { offsets: 'codepoints' }, [{ start: 3, end: 9, reason: 'mention' }]],
  // The guard before a formula is one more character.
  ['csv', {}, '[{"start":4,"end":10,"reason":"mention"}]'],
])('in %s with %j, what was not judged is counted as the spans are', async (format, flags, unscored) => {
  const { stdout } = await print(['=🙂 @carol'], format, await openSystem({}), flags);
  expect(await fieldsOf(file(`out.${format}`, stdout))).toMatchObject([{ unscored }]);
});

test("the user's own reasons outlast an output that had none of ours", async () => {
  const earlier = { text: 'rude', reasons: 'spam', attributes: scores(0), flagged: false };
  const { stdout } = await print(file('in.jsonl', JSON.stringify(earlier)), 'jsonl');
  expect(JSON.parse(stdout)).toMatchObject({ reasons: 'spam', toxspan_reasons: VERDICTS.rude.reasons, flagged: true });
});

test('--id-column must name a column', async () => {
  const input = file('in.csv', 'Ref,text\nc17,fine\n');
  expect((await print(input, 'html', detector, { idColumn: 'ref' })).stdout).toContain('Ref <bdi class="id">c17<');
  await expect(print(input, 'html', detector, { idColumn: 'no' })).rejects.toThrow(
    'line 2: no "no" column among "Ref"',
  );
});

test.each(
  ['jsonl', 'csv'].flatMap((format) => [
    [format, {}, {}],
    [format, { flagged: 'by Ann' }, { flagged: 'toxspan_flagged' }],
    [format, { attributes: '{"toxicity":1}' }, { attributes: 'toxspan_attributes' }],
    [format, { reasons: '[]', unscored: 'no' }, { reasons: 'toxspan_reasons', unscored: 'toxspan_unscored' }],
    [format, { flagged: 'a', toxspan_flagged: 'b' }, { flagged: 'toxspan_toxspan_flagged' }],
  ]),
)('%s with the fields %j gets ours as %j, also on a second run', async (format, own, names) => {
  const cell = format === 'csv' ? JSON.stringify : (value) => value;
  const expected = ({ spans, ...verdict }) => ({
    ...own,
    ...Object.fromEntries(Object.entries(verdict).map(([name, value]) => [names[name] ?? name, cell(value)])),
  });
  let input = file('in.jsonl', JSON.stringify({ text: 'rude', ...own }));
  for (const verdict of [VERDICTS.hola, VERDICTS.rude, VERDICTS.fine]) {
    input = file(`out.${format}`, (await print(input, format, { judge: async () => [verdict] })).stdout);
    const [{ goldSpans, ...fields }] = await fieldsOf(input);
    expect(fields).toEqual(expected(verdict));
  }
});

test("a CSV column holds only our flags, or only the user's", async () => {
  const rows = ['{"text": "rude"}', '{"text": "fine", "flagged": "yes"}'];
  const { stdout } = await print(file('in.jsonl', rows.join('\n')), 'csv');
  expect(await fieldsOf(file('out.csv', stdout))).toMatchObject([
    { flagged: '', toxspan_flagged: 'true' },
    { flagged: 'yes', toxspan_flagged: 'false' },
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
