// Ids and offsets against Python's tokenizers, whose results make_fixtures.py records, and the deliberate differences.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fileAccess } from '../../../src/common/file-access.js';
import { SubwordTokenizer } from '../../../src/subwords.js';
import { FAMILIES, fixture, needModel, readJson } from '../../steps/encoders/transformer/support.js';
import { dataFile } from '../../support/environment.js';

const python = readJson(new URL('fixtures/python.json', import.meta.url));
const tiny = (family, patch = {}) =>
  new SubwordTokenizer({ ...readJson(fixture(`${family}/tokenizer.json`)), ...patch });
const bare = (tokenizer, text) => tokenizer.encode(text, { specialTokens: false });

function line(tokenizer, text) {
  const points = new Map([[0, 0]]);
  let unit = 0;
  for (const character of text) {
    unit += character.length;
    points.set(unit, points.size);
  }
  return tokenizer
    .encode(text)
    .map(({ id, start, end }) => `${id}:${points.get(start)}-${points.get(end)}`)
    .join(' ');
}

function expectLines(tokenizer, lines) {
  for (const [index, text] of python.texts.entries()) expect.soft(line(tokenizer, text), text).toBe(lines[index]);
}

test.each(python.tiny)('tiny tokenizer %# ($family) equals Python on hard Unicode', ({ family, patch, lines }) => {
  expectLines(tiny(family, patch), lines);
});

describe.each(python.real)('$model', ({ model, lines, posts, digest }) => {
  let loaded: SubwordTokenizer;
  const load = async (context) => {
    needModel(context, model);
    loaded ??= new SubwordTokenizer(JSON.parse(Buffer.from(await fileAccess.modelFile(model, 'tokenizer.json'))));
    return loaded;
  };

  test('equals Python on hard Unicode', async (context) => expectLines(await load(context), lines));

  test('equals Python on every SemEval post', async (context) => {
    const rows = ['train', 'trial', 'test'].flatMap((split) =>
      parse(readFileSync(dataFile(context, `semeval2021/tsd_${split}.csv`)), { columns: true }),
    );
    const tokenizer = await load(context);
    expect(rows).toHaveLength(posts);
    expect(
      createHash('sha256')
        .update(rows.map(({ text }) => line(tokenizer, text)).join('\n'))
        .digest('hex'),
    ).toBe(digest);
  });
});

describe.each(FAMILIES)('%s', (family) => {
  const tokenizer = tiny(family);

  test('a special token that the text spells out stays text', () => {
    const specials = readJson(fixture(`${family}/tokenizer.json`)).added_tokens.filter(
      ({ content }) => !/unk/i.test(content),
    );
    const ids = bare(tokenizer, specials.map(({ content }) => `a${content} ${content}`).join(' ')).map(({ id }) => id);
    expect(specials.filter(({ id }) => ids.includes(id))).toEqual([]);
  });

  test('ranges are in order, whole characters, and cover every letter and digit', () => {
    const unit = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 1 }),
      fc.constantFrom(..." \n\u0301\u200b\x7fﬁé🙂aZ9'`", '\ud83d'),
    );
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 30 }), (text) => {
        const subwords = bare(tokenizer, text);
        expect(line(tokenizer, text)).not.toContain('undefined');
        const solid = subwords.filter(({ start, end }) => start !== end);
        for (const [i, { start, end }] of solid.entries()) {
          expect(start < end && start >= (solid[i - 1]?.start ?? 0) && end >= (solid[i - 1]?.end ?? 0)).toBe(true);
        }
        for (const { index } of text.matchAll(/[a-zA-Z0-9]/g)) {
          expect(subwords.some(({ start, end }) => start <= index && index < end)).toBe(true);
        }
      }),
      { numRuns: 200 },
    );
  });

  test.each([
    ['word', 'idiot'.repeat(10_000)],
    ['run of marks', `a${'\u0301\u0323'.repeat(20_000)}b`],
    ['run of spaces', `a${' '.repeat(40_000)}b`],
    ['Chinese text', '你是'.repeat(10_000)],
  ])('a very long %s is read to its end', (_, text) => {
    expect(bare(tokenizer, text).at(-1).end).toBe(text.length);
  });
});

test('a character that SentencePiece deletes does not shift its neighbours, as it can in Python', () => {
  expect(bare(tiny('xlm-roberta'), 'a\ufb01\x7f').at(-1)).toMatchObject({ piece: 'i', start: 1, end: 2 });
  expect(bare(tiny('xlm-roberta'), '\x7fa')).toMatchObject([{ piece: '▁a', start: 1, end: 2 }]);
});

test('special tokens frame the text with their type ids', () => {
  expect(
    tiny('xlnet')
      .encode('')
      .map(({ piece, typeId, special }) => [piece, typeId, special]),
  ).toEqual([
    ['<sep>', 0, true],
    ['<cls>', 2, true],
  ]);
});

test('bad input is refused by name', () => {
  expect(() => new SubwordTokenizer('{}' as never)).toThrow(/parsed content of a tokenizer.json/);
  expect(() => tiny('bert', { normalizer: { type: 'Nmt' } })).toThrow(/normalizer "Nmt"/);
  expect(() => tiny('bert', { pre_tokenizer: { type: 'UnicodeScripts' } })).toThrow(/pre-tokenizer "UnicodeScripts"/);
  expect(() => tiny('bert', { normalizer: { type: 'Sequence' } })).toThrow(/is damaged/);
  expect(() => tiny('bert').encode(null as never)).toThrow(/must be a string/);
  expect(() => tiny('bert').encode('a', { add_special_tokens: false } as never)).toThrow(/unknown option/);
});
