// What the network is shown of a text, and where its words lie.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { showWords } from '../../src/detector/networks/shown.js';
import { Dictionary } from '../../src/detector/reading/dictionary.js';
import { foreignWords } from '../../src/detector/reading/language.js';
import { Reader } from '../../src/detector/reading/reader.js';
import { fold } from '../../src/detector/reading/respell.js';
import { given } from './given.js';

function shown(text, options?) {
  const { analyze, seen } = given();
  analyze(text, options);
  return seen;
}
const { analyze, censor, marked } = given();
const unscored = (text, options?, detector = { analyze }) =>
  detector.analyze(text, options).unscored.map(({ start, end, reason }) => `${reason}: ${text.slice(start, end)}`);

test.each(['\n', '\r\n', '\r', ' \n ', '\u2028', '\v'])(
  'the line break %j is white space, and two end a paragraph',
  (gap) => {
    expect(shown(['i', 'will', 'smite', 'f', 'o', 'o', 'l'].join(gap.replaceAll(' ', '')))).toEqual([
      'i will smite fool',
    ]);
    expect(shown(`one${gap}${gap}two`)).toEqual(['one', 'two']);
  },
);

test('in markup, a line break is white space too, and a block ends a paragraph', () => {
  expect(shown('<p>one<br>two\nthree</p><p>four</p>', { markup: 'html' })).toEqual(['one two three', 'four']);
  expect(shown('one\ntwo  \nthree\n\nfour', { markup: 'markdown' })).toEqual(['one two three', 'four']);
});

test('however a long sentence is cut, each word is scored once, and with its neighbours', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 500 }), (count) => {
      const words = Array.from({ length: count }, (_, i) => `${1000 + i}`);
      expect(analyze(words.join(' ')).words.map(({ text, score }) => score > 0 && text)).toEqual(words);
      const passages = shown(words.join(' '));
      for (let at = 0; at < count; at++) {
        const around = words.slice(Math.max(0, at - 8), at + 9).join(' ');
        expect(passages.some((passage) => passage.includes(around))).toBe(true);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test.each([
  ['you are a @darn @fool', ['profanity: darn', 'insult: fool']],
  ['hello www.such-a-fool', ['insult: fool']],
  ['see https://example.com/a/fool?x=1', ['insult: fool']],
  ['you r/fool', ['insult: fool']],
  ['you u/big_fool', ['insult: fool']],
  ['write to fool@example.com', ['insult: fool']],
  ['@darn @fool', ['insult: fool']],
  ['@fool thanks for the tip', []],
  ['Hello.\n\n@bo @fool_7 thanks', []],
  ['see https://example.com/foolscap/x7fool9', []],
])('the words of links and mentions are read, but not a handle that opens a reply: %j', (text, spans) => {
  expect(marked(text)).toEqual(spans);
});

test('a link stays in unscored unless abuse was found in it, and where a page links to is not its text', () => {
  expect(unscored('see example.com/fine and example.com/fool')).toEqual(['link: example.com/fine']);
  expect(marked('a @fool', { allow: ['fool'] })).toEqual([]);
  expect(marked('<a href="https://example.com/fool">fine</a>', { markup: 'html' })).toEqual([]);
});

test('text that an override turns round is read as it is shown, and marked where it is written', () => {
  const words = fc.array(fc.constantFrom('fool', 'fine', 'é🙂'), { maxLength: 4 }).map((list) => list.join(', '));
  const turned = (text) => [...text].reverse().join('');
  fc.assert(
    fc.property(words, words, words, (before, middle, after) => {
      const expected = [censor(before), turned(censor(middle)), censor(after)];
      for (const markup of [undefined, 'html']) {
        const whole = ([a, b, c]) => `${a}, \u202e ${b} \u202c, ${c}`;
        expect(censor(whole([before, turned(middle), after]), { markup })).toBe(whole(expected));
      }
    }),
    { seed: 1, numRuns: 50 },
  );
  expect(marked('you \u202eloof')).toEqual(['insult: loof']);
});

test.each([
  ['hi <style> you fool', 'markdown', ['markup:  you fool']],
  ['hi <script>you fool</script> there', 'html', ['markup: you fool']],
  ['Hello <you fool', 'html', ['markup: <you fool']],
  ['Hello <fool', 'html', ['markup: <fool']],
  ['Hello <you fool>', 'html', ['markup: fool']],
  ['Hello <!-- you fool', 'html', ['markup:  you fool']],
  ['Hello <?you fool?> there', 'html', ['markup: ?you fool?']],
  ['<details open><b class="x">Hello</b></details><br/>', 'html', []],
])('text that markup hides is listed: %j', (text, markup, expected) => {
  expect(unscored(text, { markup })).toEqual(expected);
});

const plain = new Reader(new Dictionary(['moron', 'you'], Int8Array.of(60, 0), new Int8Array(2)));

test.each([
  ['SCHÖN, żółć', 'schön, żółć'],
  ['İyi sık', 'iyi sık'],
  ['तुम बहुत अच्छे हो।', 'तुम बहुत अच्छे हो।'],
  ['أنتَ جمـــيل', 'أنت جميل'],
  ['안녕 하세요', '안녕 하세요'],
  ['你 好，世界', '你好，世界'],
  ['мой край', 'мой край'],
  ['ʏᴏᴜ ᴍᴏʀᴏɴ', 'you moron'],
  ['yоu morón', 'you moron morón'],
  ["l'été , non ?", "l'été, non?"],
  ['👍🏽', '👍'],
])('a subword model is shown %s in its own spelling', (text, expected) => {
  expect(showWords(plain.dictionary, plain.read(text)).text).toBe(expected);
});

test('folding drops accents, but no mark that makes another letter', () => {
  expect(['Éa', 'i\u0336\u0488d', 'كَلب'].map(fold)).toEqual(['ea', 'id', 'كلب']);
  for (const pair of [
    ['काम', 'कम'],
    ['мой', 'мои'],
    ['が', 'か'],
  ])
    expect(fold(pair[0])).not.toBe(fold(pair[1]));
});

test('only the scripts that a detector lacks are in unscored, and their words are scored all the same', () => {
  const text = 'fine ты 痴 γειά σου 안녕';
  expect(unscored(text)).toEqual(['language: ты 痴 γειά σου 안녕']);
  expect(marked(text)).toEqual(['insult: 痴']);
  expect(unscored(text, {}, given(['en', 'ru', 'zh', 'ko']))).toEqual(['language: γειά σου']);
});

test('the words that are noted as foreign lie on the likeliest of all paths', () => {
  const odds = { aa: 12, bb: 5, cc: -3, dd: -13, ee: -16 };
  const dictionary = new Dictionary(Object.keys(odds), new Int8Array(5), Int8Array.from(Object.values(odds)));
  const [reader, foreign] = [new Reader(dictionary), foreignWords(dictionary, ['en'])];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...Object.keys(odds), ','), { maxLength: 9 }), (list) => {
      const words = reader.read(['ee', ...list].reverse().join(' '));
      const worth = (path) =>
        words.reduce((sum, { key }, i) => {
          const change = Boolean(path[i]) === Boolean(path[i - 1]) ? 0 : i === 0 || words[i - 1].key === ',' ? 18 : 40;
          return sum - change - (path[i] ? (odds[key] ?? 0) : 0);
        }, 0);
      const all = Array.from({ length: 2 ** words.length }, (_, bits) => worth(words.map((_, i) => (bits >> i) & 1)));
      expect(worth(foreign(words))).toBe(Math.max(...all));
    }),
    { seed: 1 },
  );
});
