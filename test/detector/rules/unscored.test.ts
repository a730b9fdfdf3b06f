import fc from 'fast-check';
import { analyze } from 'toxspan/detect';
import { expect, test } from 'vitest';
import { awkwardText } from '../../support/arbitraries.js';

const unscored = (text, options) =>
  analyze(text, options).unscored.map(({ start, end, reason }) => `${reason} ${text.slice(start, end)}`);

test.each([
  'Eres un idiota y todo el mundo lo sabe',
  'Du bist ein Idiot und das weiß hier jeder',
  'Ты дурак, и все 100 человек это знают',
  '你是笨蛋',
  'أنت غبي',
])('%s is one range in another language', (text) => {
  expect(analyze(text).unscored).toEqual([{ start: 0, end: text.length, reason: 'language' }]);
});

test.each([
  ['You are an idiot, 100% 🤡', {}, []],
  ['', {}, []],
  ['привет99', {}, ['language привет99']],
  ['привет99', { username: true }, ['language привет']],
  ['xXприветXx', { username: true }, ['language привет']],
  ['7καλημέρα', { username: true }, ['language καλημέρα']],
  ['José99', { username: true }, []],
  ['cute pic', {}, []],
  ['u r so dum n fatt', {}, []],
  ['thnx frend, gud wrk', {}, []],
  ['Ты дурак. That means you. Да!', {}, ['language Ты дурак', 'language Да']],
  [
    'Ask @carol (or bo@example.com) about https://example.com/a.',
    {},
    ['mention @carol', 'link bo@example.com', 'link https://example.com/a'],
  ],
  ['a \ufffc\ufffc@carol', {}, ['mention @carol']],
  ['you idiot@carol', { ignore: [{ start: 4, end: 9 }] }, ['ignored idiot']],
  ['> you\n> idiot\nno', { ignore: [6, 0, 3].map((start) => ({ start, end: start + 7 })) }, ['ignored > you\n> idiot']],
  ['see example.com/abc', { ignore: [{ start: 0, end: 7 }] }, ['ignored see example.com/abc']],
  ['at the Village Idiot pub', { allow: ['village idiot'] }, ['allowed Village Idiot']],
  ['ты дурак example.com', { block: ['дурак', 'example.com'] }, ['language ты']],
])('%j with %j', (text, options, expected) => {
  expect(unscored(text, options)).toEqual(expected);
});

test('the ranges are in order and apart, and a word in one that is allowed has no score', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(awkwardText, fc.constantFrom('@bo', 'x.com', 'да', 'idiot'))), (parts) => {
      const { unscored, words } = analyze(parts.join(' '), { allow: ['idiot'] });
      const edges = unscored.flatMap(({ start, end }) => [start, end]);
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
      const inside = words.filter((word) =>
        unscored.some(({ start, end, reason }) => reason === 'allowed' && start < word.end && word.start < end),
      );
      expect(inside.filter(({ score }) => score > 0)).toEqual([]);
    }),
    { seed: 1, numRuns: 50 },
  );
});
