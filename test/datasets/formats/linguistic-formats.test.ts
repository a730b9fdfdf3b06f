import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../../src/datasets/index.js';
import { file, read, rows, warnings } from '../files.js';

const marked = (examples) =>
  examples.map(({ text, spans }) => [
    text,
    ...spans.map(({ start, end, label }) => `${label} ${text.slice(start, end)}`),
  ]);

describe('CoNLL-U', () => {
  const line = (id, form, upos = '_', misc = '_') => [id, form, '_', upos, '_', '_', '_', '_', '_', misc].join('\t');
  const clean = [
    '# sent_id = 1',
    "# text = Ada's in New York.",
    line('1-2', "Ada's"),
    line(1, 'Ada', 'PROPN', 'NER=S-PER'),
    line(2, "'s", 'AUX'),
    line(3, 'in', 'ADP', 'NER=O'),
    line(4, 'New', 'PROPN', 'NER=B-LOC'),
    line(5, 'York', 'PROPN', 'SpaceAfter=No|NER=E-LOC'),
    line(6, '.', 'PUNCT'),
    '',
    line(1, 'Yes', 'INTJ'),
    '',
  ].join('\n');

  test.each(
    Object.entries({
      clean,
      'no text': clean.replace(/^#.*\n/gm, ''),
      'CRLF and a byte order mark': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
      'another key': clean.replaceAll('NER=', 'name='),
      'bare tags': clean.replace('NER=S', 'S'),
      'a declared column': `# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC X:NE\n${clean.replace(/^\d.*/gm, (all) => `${all}\t${/NER=(.*)/.exec(all)?.[1] ?? '*'}`).replaceAll('NER', 'Old')}`,
    }),
  )('gives the same with %s', async (_, content) => {
    for (const name of ['a.conllu', 'a.conll', 'a.txt'])
      expect(marked(await read(name, content))).toEqual([["Ada's in New York.", 'PER Ada', 'LOC New York'], ['Yes']]);
  });

  test('a column gives features by name or number, or a span for each word', async () => {
    const [{ tokens }] = await read('a.conllu', clean, { featureColumns: 'UPOS,4' });
    expect(tokens[1].attributes).toEqual({ UPOS: 'AUX', column_4: 'AUX' });
    expect(marked(await read('a.conllu', clean, { spansColumn: 'upos' }))[0].slice(4, 6)).toEqual([
      'PROPN New',
      'PROPN York',
    ]);
  });

  test.each(['XPOS', '5', 'Kind'])(
    'in the column %s, S and E are parts of speech like any other',
    async (spansColumn) => {
      const word = (tag, i) => `${i + 1}\tw\t_\t_\t${tag}\t_\t_\t_\t_\tKind=${tag}\n`;
      const content = [['S'], ['E', 'RD', 'B', 'V']].map((tags) => tags.map(word).join('')).join('\n');
      expect(marked(await read('a.conllu', content, { spansColumn }))).toEqual([
        ['w', 'S w'],
        ['w w w w', 'E w', 'RD w', 'B w', 'V w'],
      ]);
    },
  );

  test.each(['\t', ' '])('a word that stands first may start with #, before %j', async (gap) => {
    const content = `# global.columns = FORM NER\n# a note\n# sent_id = 1\n#tbt${gap}B-X\n#${gap}O\nhi${gap}O\n`;
    expect(marked(await read('a.conllu', content))).toEqual([['#tbt # hi', 'X #tbt']]);
  });

  test('names what it cannot hold', async () => {
    const content = [line('1-2', 'del', '_', 'ner=S-X'), line(1, 'de'), line(2, 'el'), line(2.1, 'es')].join('\n');
    expect(marked(await read('a.conllu', content))).toEqual([['de el', 'X de el']]);
    expect(`${await warnings((options) => read('a.conllu', content, options))}`).toMatch(
      /empty nodes.*multiword token/,
    );
  });

  test('refuses a short line, and a file without tags where spans are needed', async () => {
    await expect(read('a.conllu', `${clean}2\tno\n`)).rejects.toThrow(/line 12: expected 10 columns/);
    await expect(read('a.conllu', line(1, 'Yes'))).rejects.toThrow(/no word has a tag.*--spans-column/);
    expect(await rows(file('a.conllu', line(1, 'Yes')), { requireSpans: false })).toMatchObject([{ text: 'Yes' }]);
  });
});

describe('BRAT', () => {
  const text = '🙂 Ada saw\nNew\nYork.';
  const entities = 'T2\tLOC 10 13;14 18\tNew York\nT1\tPER 2 5\tAda\n';
  function pair(annotations, written = text) {
    const path = file('a.ann', annotations);
    writeFileSync(path.replace(/ann$/, 'txt'), written);
    writeFileSync(join(dirname(path), 'annotation.conf'), '[entities]');
    return path;
  }

  test.each([text, text.replaceAll('\n', '\r\n')])('reads the folder or either file, for %j', async (written) => {
    const path = pair(entities, written);
    for (const source of [path, dirname(path), path.replace(/ann$/, 'txt')])
      expect(marked(await readDataset(source))).toEqual([[text, 'PER Ada', 'LOC New\nYork']]);
  });

  const accented = 'Zo\u00eb saw Ada';
  const decomposed = accented.normalize('NFD');
  test.each([
    ['decomposed accents in the text', 'T1\tPER 8 11\tAda', decomposed, accented],
    ['composed accents in the text', 'T1\tPER 9 12\tAda', accented, decomposed],
    ['CR in place of CRLF', 'T1\tPER 9 12\tAda', 'Zoe\rsaw Ada', 'Zoe\r\nsaw Ada'],
    ['no-break spaces', 'T1\tPER\u00a08\u00a011\tAda', accented, accented],
  ])('finds the labelled words despite %s', async (_, annotations, written, counted) => {
    // Without a span at the start, a byte order mark would explain the shift too.
    const path = pair(`T0\tX 0 2\tZo\n${annotations}`, written);
    const reading = async (options) =>
      expect(marked(await readDataset(path, options))).toEqual([[counted, 'X Zo', 'PER Ada']]);
    expect(await warnings(reading)).toEqual([]);
  });

  test('does not warn where only the quoted words have decomposed accents', async () =>
    expect(await warnings((options) => readDataset(pair('T1\tPER 0 3\tZoe\u0308', accented), options))).toEqual([]));

  test('names what it cannot hold', async () => {
    const path = pair('T1\tX 2 5;14 18\tAda York\nR1\tIn Arg1:T1 Arg2:T1\n#1\tAnnotatorNotes T1\thm\n');
    writeFileSync(join(dirname(path), 'b.txt'), 'Not annotated.');
    const reading = async (options) =>
      expect(marked(await readDataset(dirname(path), options))).toEqual([[text, 'X Ada', 'X York']]);
    expect(`${await warnings(reading)}`).toMatch(/line 1: the discontinuous span "Ada York".*b.txt.*relations.*notes/);
  });

  test('checks the words of a discontinuous span, which also show what its offsets count', async () => {
    const said = (annotations) => warnings((options) => readDataset(pair(annotations), options));
    expect(`${await said('T1\tX 2 5;6 9\tAda York')}`).toContain('do not match the words');
    expect(marked(await readDataset(pair('T1\tX 5 8;9 12\tAda saw', '🙂🙂 Ada saw it')))).toEqual([
      ['🙂🙂 Ada saw it', 'X Ada saw'],
    ]);
  });

  test('refuses a bad line, a span past the end, and a missing text', async () => {
    await expect(readDataset(pair('T1\tPER two 5\tAda'))).rejects.toThrow(/a.ann, line 1: expected/);
    await expect(readDataset(pair('\nT1\tPER 2 50\tAda'))).rejects.toThrow(/a.ann, line 2/);
    await expect(read('a.ann', entities)).rejects.toThrow(/two files/);
  });
});

describe("spaCy's pairs", () => {
  const pairs = [
    ['🙂 "Ada"', { entities: [[3, 6, 'PER']] }],
    ['No', { entities: [] }],
  ];

  test.each(
    Object.entries({
      'a list': JSON.stringify(pairs),
      'an indented list': JSON.stringify(pairs, null, 2),
      lines: pairs.map((pair) => JSON.stringify(pair)).join('\n'),
    }),
  )('are read from %s', async (_, content) => {
    for (const name of ['a.json', 'a.jsonl', 'a.txt'])
      expect(marked(await read(name, content))).toEqual([['🙂 "Ada"', 'PER Ada'], ['No']]);
  });

  test.each([
    ['Zoe\u0308 saw Ada', 0, 3, 1],
    ['Zoe\u0308 saw Ada', 8, 11, 1],
    ['Zo\u00eb saw Ada', 0, 4, 1],
    ['Zoe\u0308 saw Ada', 0, 4, 0],
    ['🙂 saw Ada', 6, 9, 0],
  ])('warn of offsets that have shifted: %j from %i to %i', async (text, start, end, count) => {
    const content = JSON.stringify([[text, { entities: [[start, end, 'PER']] }]]);
    expect(await warnings((options) => read('a.json', content, options))).toEqual(
      Array(count).fill(expect.stringMatching(/changed after labelling.*record 1/)),
    );
  });

  test('name the line of a stray comma', () =>
    expect(read('a.json', `[\n${JSON.stringify(pairs[1])},\n]`)).rejects.toThrow('a comma too many at line 3'));

  test('need their entities', () =>
    expect(read('a.json', '[["a", {"cats": {}}]]')).rejects.toThrow(/record 1: no "entities" among "cats"/));
});
