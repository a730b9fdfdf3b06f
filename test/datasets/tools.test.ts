import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../src/datasets/index.js';
import { toxspan } from '../cli/run.js';
import { root } from '../support/environment.js';
import { bytes, file, rows, warnings, write } from './files.js';

const fixture = (name) => join(root, 'test/datasets/fixtures', name);
const lines = (...records) => bytes(records.map((record) => JSON.stringify(record)).join('\n'));

/** Each row's marked words, and the warnings without their places. */
async function marked(source, options = {}) {
  const said = [];
  const found = await rows(source, {
    ...options,
    onWarning: (message) => said.push(message.replace(/^.*?: |, (the first )?at .*/g, '')),
  });
  const words = found.map(({ text, spans }) =>
    spans.map(({ start, end, label }) => `${text.slice(start, end)}/${label}`),
  );
  return { words, said };
}

// "idiot" is at 6 in code points, and at 7 in UTF-16.
const text = '🙂 you idiot too';
const idiot = { words: [['idiot/insult']], said: [] };
const all = { annotator: 'all' };

describe('Label Studio', () => {
  const region = (value = {}, rest = {}) => ({ value: { start: 6, end: 11, labels: ['insult'], ...value }, ...rest });
  const task = (...annotations) => ({ id: 1, data: { text }, annotations });

  describe.each(['label-studio.json', 'label-studio-min.json', 'label-studio.csv'])('%s', (name) => {
    const words = [['idiot/insult'], [], ['a\nbig fool/insult'], ['fool/insult']];

    test('gives a row for each annotation, whatever unit is asked for', async () => {
      const cancelled = name === 'label-studio.json' ? ['skipped as cancelled: 1 row'] : [];
      const expected = { words, said: [...cancelled, 'skipped as not labelled yet: 1 row'] };
      expect(await marked(fixture(name), { offsets: 'utf16', ...all })).toEqual(expected);
      expect(await marked(bytes(readFileSync(fixture(name)), 7), all)).toEqual(expected);
    });

    test('counts no text twice unless it is told to, even once it is converted', async () => {
      const converted = file('a.jsonl', await write(await rows(fixture(name), all), { format: 'jsonl' }));
      for (const path of [fixture(name), converted]) {
        await expect(readDataset(path, { onBadRow() {} })).rejects.toThrow(/would count twice; give --annotator/);
        expect((await marked(path, { annotator: 'first' })).words).toEqual(words.slice(0, 3));
        expect((await marked(path, { annotator: '2' })).words).toEqual(words.slice(3));
      }
    });

    test('gives one annotator, or names those there are', async () => {
      expect((await marked(fixture(name), { annotator: '2' })).words).toEqual([['fool/insult']]);
      await expect(marked(fixture(name), { annotator: 'x' })).rejects.toThrow('no annotator "x" among "1", "2"');
    });

    test.each(['jsonl', 'csv'])('reads back from %s', async (format) => {
      const again = await marked(bytes(await write(await rows(fixture(name), all), { format })), all);
      const unlabelled = words.map((row) => row.map((word) => word.replace('insult', 'undefined')));
      expect(again).toEqual({ words: format === 'csv' ? unlabelled : words, said: [] });
    });

    test('skips nothing where only texts are needed', async () => {
      expect((await rows(fixture(name), { requireSpans: false })).at(-1).text).toBe('not seen');
    });
  });

  test.each([
    ['UTF-16 that its words give away', task({ result: [region({ start: 7, end: 12, text: 'idiot' })] }), {}],
    ['completions', { data: { text }, completions: [{ result: [region()] }] }, {}],
    ['another name for the text', { ...task({ result: [region()] }), data: { body: text, likes: 3 } }, {}],
    ['a named text', { ...task({ result: [region()] }), data: { a: 'x', b: text } }, { textColumn: 'b' }],
    [
      'a named tag',
      task({ result: [region({}, { from_name: 'a' }), region({ end: 7 }, { from_name: 'b' })] }),
      { spansColumn: 'a' },
    ],
    [
      'an email address',
      task({ completed_by: { id: 3, email: 'A@example.com' }, result: [region()] }),
      { annotator: 'a@example.com' },
    ],
  ])('reads %s', async (_, record, options) => expect(await marked(lines(record), options)).toEqual(idiot));

  test.each([
    [{ last_action: 'rejected' }, {}, 'rejected'],
    [
      {
        reviews: [
          { accepted: false, created_at: '2024-02' },
          { accepted: true, created_at: '2024-01' },
        ],
      },
      {},
      'rejected',
    ],
    [{ skipped: true, ground_truth: true }, {}, 'cancelled'],
    [{}, { ground_truth: true }, 'overruled by the ground truth'],
  ])('skips %j beside %j', async (bad, good, reason) => {
    const record = task({ ...bad, result: [region({ end: 99 })] }, { ...good, result: [region()] });
    expect(await marked(lines(record))).toEqual({ ...idiot, said: [`skipped as ${reason}: 1 row`] });
  });

  test('gives a span for each label, and says what it leaves out or doubts', async () => {
    const result = [region({ labels: ['a', 'b'], text: 'moron' }), { type: 'choices', value: { choices: ['rude'] } }];
    expect(await marked(lines(task({ result })))).toEqual({
      words: [['idiot/a', 'idiot/b']],
      said: [expect.stringContaining('choices'), expect.stringContaining('do not match the words')],
    });
    const { said } = await marked(lines(task({ result: [region()] })), { spansColumn: 'typo' });
    expect(said).toEqual([expect.stringContaining('no annotation marks any span')]);
  });

  test.each([
    [task({ result: [region({ start: '/p[1]', startOffset: 0 })] }), /line 1: only the regions of a <Labels> tag/],
    [task({ result: [region({}, { to_name: 'a' }), region({}, { to_name: 'b' })] }), /several texts/],
    [task({ result: [region({ end: 99 })] }), /outside the text/],
    [{ text, annotation_id: 'Total', lead_time: 9 }, /annotation_id must be a number/],
    [{ text, annotation_id: 1, lead_time: 9, label: "[{'start': 6, 'labels': []}]" }, /"label" are not valid JSON/],
    [task({ result: 7 }), /"result" must be a list/],
    [{ data: { a: 'x', b: 'y' }, annotations: [] }, /no "text" column among "a", "b"/],
  ])('refuses %j', (record, message) => expect(marked(lines(record))).rejects.toThrow(message));
});

describe('doccano', () => {
  const span = { id: 5, label: 'insult', start_offset: 7, end_offset: 12 };

  test.each([
    [{ id: 1, text, label: [[7, 12, 'insult']], Comments: [] }, 'codepoints'],
    [{ id: 1, text, entities: [span], relations: [] }, undefined],
    [{ id: 1, text, entities: [[7, 12, 'insult']], cats: ['rude'], Comments: [] }, undefined],
    [{ id: 1, text, labels: [[6, 11, 'insult']], meta: {}, annotation_approver: null }, undefined],
    [{ id: 1, data: text, label: [[7, 12, 'insult']] }, 'utf16'],
    [{ id: 1, data: text, label: [[6, 11, 'insult']] }, 'codepoints'],
    [{ text, label: [[6, 11, 'insult']] }, 'codepoints'],
    [{ id: 1, text, label: [[6, 11, 'insult']], Comments: [], offsets: 'codepoints' }, undefined],
  ])('reads %j', async (record, offsets) => expect(await marked(lines(record), { offsets })).toEqual(idiot));

  test('asks for the unit of a record that a script may have written', () =>
    expect(marked(lines({ text, label: [[6, 11, 'insult']] }))).rejects.toThrow(
      /--offsets.*doccano up to 1\.4.*doccano from 1\.5/,
    ));

  test("tells early versions' users apart", async () => {
    const annotations = [1, 2, 1].map((user, label) => ({ start_offset: 6, end_offset: 11, user, label }));
    const record = { id: 1, text, annotations, annotation_approver: null };
    expect(await marked(lines(record), all)).toEqual({ words: [['idiot/0', 'idiot/2'], ['idiot/1']], said: [] });
  });

  test('keeps the ids that relations refer to', async () => {
    const relations = [{ from_id: 5, to_id: 5 }];
    expect(await rows(lines({ id: 1, text, entities: [span], relations }))).toMatchObject([
      { spans: [{ id: 5 }], fields: { relations } },
    ]);
  });

  test('warns of offsets that look like grapheme clusters', async () => {
    const { said } = await marked(lines({ id: 1, text, label: [[6, 11, 'insult']], Comments: [] }));
    expect(said).toEqual([expect.stringContaining('grapheme clusters')]);
  });

  test('does not take the classes of a whole text for spans', async () => {
    await expect(marked(lines({ id: 1, text, label: ['rude'], Comments: [] }))).rejects.toThrow('no "spans" column');
    expect(await rows(lines({ text, label: [] }), { requireSpans: false })).toEqual([{ text, fields: { label: [] } }]);
  });
});

describe('Prodigy', () => {
  const span = { start: 6, end: 11, token_start: 2, token_end: 2, label: 'insult', score: 0.3 };
  const answer = (rest = {}) => ({ text, _input_hash: -1, _task_hash: 2, spans: [span], answer: 'accept', ...rest });

  test('keeps what was accepted, and counts the rest', async () => {
    const others = ['reject', 'ignore', 'reject', undefined].map((value) => answer({ answer: value }));
    expect(
      await marked(lines(answer(), ...others, answer({ _input_hash: 3, spans: undefined })), { offsets: 'utf16' }),
    ).toEqual({
      words: [['idiot/insult'], []],
      said: ['skipped as rejected: 2 rows', 'skipped as ignored: 1 row', 'skipped as not labelled yet: 1 row'],
    });
    await expect(marked(lines(answer({ answer: 'maybe' })))).rejects.toThrow('line 1: the answer must be accept');
  });

  test("keeps tokens, but not a suggestion's score, which would pass for a soft target", async () => {
    const tokens = [
      [0, 1],
      [1, 2],
      [6, 11],
    ].map(([start, end], id) => ({ start, end, id, ws: true }));
    const [row] = await rows(lines(answer({ tokens })));
    expect(row.spans).toEqual([{ start: 7, end: 12, label: 'insult' }]);
    expect(row.tokens.map((token) => token.text)).toEqual(['🙂', 'idiot']);
  });

  test('drops a rejected span, and warns of binary answers', async () => {
    const record = answer({ _is_binary: true, spans: [span, { ...span, label: 'threat', answer: 'reject' }] });
    expect(await marked(lines(record))).toEqual({ ...idiot, said: [expect.stringContaining('may be missing')] });
  });

  test('says where the first skipped row is', async () => {
    const source = lines(answer(), answer({ answer: 'reject' }), answer({ answer: 'reject' }));
    expect(await warnings((options) => readDataset(source, options))).toEqual([
      'input: skipped as rejected: 2 rows, the first at input, line 2',
    ]);
  });

  test('tells annotators apart', async () => {
    const both = () => lines(answer({ _annotator_id: 'a', spans: [] }), answer({ _annotator_id: 'b' }));
    await expect(marked(both())).rejects.toThrow('line 2: this text has been labelled before');
    expect((await marked(both(), { annotator: 'b' })).words).toEqual(idiot.words);
  });

  test('counts code points where only texts are needed too', async () => {
    expect(await rows(lines(answer()), { requireSpans: false })).toMatchObject([{ spans: [{ start: 7, end: 12 }] }]);
  });
});

describe('predictions that a person corrected', () => {
  const stale = { id: 1, text, spans: [{ start: 3, end: 6, label: 'insult' }] };
  const regions = [{ start: 6, end: 11, labels: ['insult'] }];
  const studio = { ...stale, rude: regions, annotator: 1, annotation_id: 1, lead_time: 2 };
  const doccano = { ...stale, label: [[7, 12, 'insult']], Comments: [] };
  const without = (record, ...keys) => ({ ...record, ...Object.fromEntries(keys.map((key) => [key, undefined])) });

  test.each([
    studio,
    without(studio, 'lead_time'),
    without(studio, 'spans', 'lead_time'),
    without(studio, 'spans', 'lead_time', 'annotator', 'annotation_id'),
    doccano,
    without(doccano, 'Comments'),
    { ...without(doccano, 'Comments', 'text'), data: text },
    { ...stale, entities: [{ start_offset: 7, end_offset: 12, label: 'insult' }], relations: [] },
  ])('give way to the correction in %j', async (record) => {
    expect(await marked(lines(record), { offsets: 'utf16' })).toEqual(idiot);
  });

  test.each([without(studio, 'rude'), { ...doccano, label: [] }])(
    'are gone from %j, with a warning',
    async (record) => {
      const { words, said } = await marked(lines(record));
      expect([words, said]).toEqual([[[]], expect.arrayContaining([expect.stringContaining('--spans-column spans')])]);
      expect((await marked(lines(record), { spansColumn: 'spans', offsets: 'utf16' })).words).toEqual([['you/insult']]);
    },
  );

  test.each([
    [studio, 'rude'],
    [doccano, 'label'],
  ])('need a choice where %j states our unit too', async (record, spansColumn) => {
    const source = () => lines({ ...record, offsets: 'utf16' });
    await expect(marked(source(), { onBadRow() {} })).rejects.toThrow(`(spansColumn) as ${spansColumn}`);
    expect((await marked(source(), { spansColumn: 'spans' })).words).toEqual([['you/insult']]);
    const emptied = lines({ ...without(studio, 'rude'), offsets: 'utf16' });
    expect((await marked(emptied, { spansColumn: 'rude' })).words).toEqual([[]]);
    expect(await marked(source(), { spansColumn })).toEqual(idiot);
  });

  test('give way in a table', async () => {
    const cell = JSON.stringify(regions).replaceAll('"', '""');
    const table = `spans,text,rude,annotator,annotation_id,lead_time\n[2],${text},"${cell}",1,1,2\n[2],${text},,1,2,2\n`;
    expect((await marked(bytes(table), all)).words).toEqual([['idiot/insult'], []]);
  });

  test.each([{ labels: [] }, { annotator: 'a', annotation_id: 1 }, { _input_hash: 1, offsets: 'utf16' }])(
    'are not guessed from %j',
    async (rest) => {
      expect(await marked(lines({ ...stale, ...rest }), { offsets: 'utf16' })).toEqual({
        words: [['you/insult']],
        said: [],
      });
    },
  );

  test('are left out if Prodigy has them rejected or ignored', async () => {
    const answers = ['accept', 'reject', 'Ignore'].map((answer) => ({
      ...stale,
      offsets: 'utf16',
      _task_hash: 1,
      answer,
    }));
    expect(await marked(lines(...answers))).toEqual({
      words: [['you/insult']],
      said: ['skipped as rejected: 1 row', 'skipped as ignored: 1 row'],
    });
  });
});

describe('Hugging Face', () => {
  const tokens = ['🙂', 'big', 'fool'];
  const tagNames = ['O', 'B-insult', 'I-insult'];

  test.each(['hugging-face', 'hugging-face/train.jsonl'])('%s takes its names from dataset_info.json', async (name) => {
    expect(await marked(fixture(name))).toEqual({ words: [['big fool/insult'], []], said: [] });
    expect((await marked(fixture(name), { tagNames: ['O', 'B-x', 'B-y'] })).words[0]).toEqual(['big/x', 'fool/y']);
  });

  test.each([
    [{ tokens, pos_tags: [9, 9, 9], ner_tags: [0, 1, 2], spans: ['insult: big fool'] }, { tagNames }],
    [{ words: tokens, labels: ['O', 'B_insult', 'I_insult'] }, {}],
    [{ tokens, tags: [0, 1, 1] }, { tagNames: ['O', 'insult'] }],
    [
      { pieces: tokens, fine: ['0', '1', '2'] },
      { tagNames, textColumn: 'pieces', spansColumn: 'fine' },
    ],
  ])('reads %j', async (record, options) => {
    expect(await rows(lines(record), options)).toMatchObject([
      { text: '🙂 big fool', spans: [{ start: 3, end: 11, label: 'insult' }] },
    ]);
  });

  test('parts of speech that look like prefixes are labels', async () => {
    for (const [spansColumn, tags] of Object.entries({ xpos: ['O', 'S', 'E'], kinds: ['RD', 'S', 'E'] })) {
      const { words } = await marked(lines({ tokens, [spansColumn]: tags }), { spansColumn });
      expect(words).toEqual([tokens.map((token, i) => `${token}/${tags[i]}`)]);
    }
  });

  test('keeps a text that the tokens spell', async () => {
    const { words } = await marked(lines({ text: '🙂big  fool', tokens, tags: [0, 1, 2] }), { tagNames });
    expect(words).toEqual([['big  fool/insult']]);
  });

  test('skips withheld labels, and needs no names for texts alone', async () => {
    const record = { tokens, ner_tags: [-1, -1, -1] };
    expect(await marked(lines(record))).toEqual({
      words: [],
      said: ['there are no rows', 'skipped as not labelled yet: 1 row'],
    });
    expect(await rows(lines(record), { requireSpans: false })).toMatchObject([{ text: '🙂 big fool' }]);
  });

  test.each([
    [{ tokens, tags: [0, 3, 0] }, 'line 1: the tag 3 has no name; there are 3'],
    [{ tokens, tags: [0, 'n/a', 0] }, 'the tag "n/a" has no name'],
    [{ tokens, tags: [0, null, 0] }, 'the tag null has no name'],
    [{ tokens, tags: [0] }, 'there are 3 tokens, but 1 tags'],
    [{ tokens, pos: [0, 0, 0] }, 'no list of tags among "tokens", "pos"'],
  ])('refuses %j', (record, message) => expect(marked(lines(record), { tagNames })).rejects.toThrow(message));

  test('says how to name numbers, even where bad rows are skipped', async () => {
    const path = file('a.jsonl', JSON.stringify({ tokens, tags: [0, 1, 2] }));
    await expect(readDataset(path, { onBadRow: () => {} })).rejects.toThrow('--tag-names');
    writeFileSync(join(dirname(path), 'dataset_info.json'), '{');
    await expect(readDataset(path)).rejects.toThrow('dataset_info.json cannot be read');
  });
});

test.each([
  ['all.zip', 'unzip it'],
  ['a.XLSX', 'workbook; save it as CSV'],
  ['a.csv', 'workbook or an archive; save it as CSV'],
  ['train.parquet', 'to_json'],
])('%s gets advice', (name, message) => expect(readDataset(file(name, 'PK\x03\x04\0'))).rejects.toThrow(message));

test.each([
  ['csv', ['tokens', 'scores']],
  ['conll', ['scores', 'other fields']],
])("%s says that it loses a row's details", async (format, losses) => {
  const [row] = await rows(bytes('a DT O\nfool NN B\n'));
  expect(row.fields).toEqual({ column_2: ['DT', 'NN'] });
  row.spans[0].score = 0.5;
  expect(await warnings((options) => write([row], { format, ...options }))).toEqual(
    losses.map((loss) => expect.stringContaining(loss)),
  );
});

test('toxspan convert takes tag names as Python prints them', async () => {
  const input = '{"tokens": ["a", "fool"], "ner_tags": [0, 1]}';
  const result = await toxspan(['convert', '-', '--to', 'conll', '--tag-names', "['O', 'B-insult']"], { input });
  expect(result).toEqual({ code: 0, stdout: 'a\tO\nfool\tB-insult\n\n', stderr: '' });
});

test('toxspan convert warns once of what it skips and loses, though it reads twice', async () => {
  const { stdout, stderr } = await toxspan([
    'convert',
    fixture('label-studio.json'),
    '--to',
    'csv',
    '--annotator',
    '2',
  ]);
  expect(stdout).toBe('spans,text,id,annotator\n"[11, 12, 13, 14]","what a\nbig fool",3,2\n');
  expect(stderr.match(/(?<=skipped as |cannot hold ).*?rows?/g)).toEqual([
    "another annotator's: 3 rows",
    'cancelled: 1 row',
    'not labelled yet: 1 row',
    'labels: 1 row',
  ]);
});
