import fc from 'fast-check';
import { analyze, censor, detect, OptionError } from 'toxspan/detect';
import { expect, test } from 'vitest';

/** At this threshold, only a list marks. */
const blocked = (text, block, options = {}) =>
  detect(text, { block, threshold: 1, ...options }).map(({ start, end }) => text.slice(start, end));

test('a prefix and a match inside mark the whole word, behind disguises too', () => {
  const text = 'Zorb, zorbing, z0rbs, megazorbs, zoooorbed, zor b, example.com/zorb, @zorb';
  expect(blocked(text, [{ text: 'zorb' }])).toEqual(['Zorb']);
  expect(blocked(text, [{ text: 'zorb', match: 'prefix' }])).toEqual(['Zorb', 'zorbing', 'z0rbs', 'zoooorbed']);
  expect(blocked(text, [{ text: 'ZORB', match: 'inside' }])).toHaveLength(5);
  expect(blocked('tea pots, teas pot', [{ text: 'tea pot', match: 'prefix' }])).toEqual(['tea pots']);
  const scripts = ['дурак', '笨蛋'].map((text) => ({ text, match: 'inside' }));
  expect(blocked('полудураки, 你是笨蛋吗', scripts)).toEqual(['полудураки', '笨蛋']);
  expect(censor('you idiots', { allow: [{ text: 'idio', match: 'prefix' }] })).toBe('you idiots');
});

test("an entry's label is its span's, the closest entry's stands, and a policy may let it pass", () => {
  const block = [
    { text: 'kettle head', label: 'insult' },
    { text: 'kettle', label: 'profanity' },
    { text: 'ket', label: 'threat', match: 'prefix' },
  ];
  const labels = (policy) => detect('kettle, kettle head, ketchup', { block, policy }).map(({ label }) => label);
  expect(labels()).toEqual(['profanity', 'insult', 'threat']);
  expect(labels({ profanity: false, threat: 1 })).toEqual(['insult', 'threat']);
});

test.each([
  [
    'spam.example.com',
    ['spam.example.com/x', 'https://www.spam.example.com:8080/?a', 'http://a.SPAM.example.com'],
    true,
  ],
  ['spam.example.com', ['SPAM.EXAMPLE.COM', 'bo@spam.example.com', 'https://example.org@spam.example.com'], true],
  ['spam.example.com', ['example.com', 'nospam.example.com', 'https://spam.example.com.example.org'], false],
  ['spam.example.com', ['https://example.org/spam.example.com', 'https://spam.example.com@example.org'], false],
  ['https://www.example.com/ads/', ['example.com/ads', 'http://example.com/ads/1', 'example.com/ads?x=1'], true],
  ['https://www.example.com/ads/', ['example.com', 'example.com/adsense'], false],
  ['spam.test', ['spam.test', 'https://spam.test', 'spam.test/x'], true],
  ['https://spam.test', ['spam.test', 'www.spam.test'], true],
  ['bo@example.com', ['Bo@example.com'], true],
  ['bo@example.com', ['al@example.com', 'example.com'], false],
  ['@Carol', ['@carol', '@CAROL'], true],
  ['@Carol', ['@caroline', '@bob', 'carol'], false],
  ['/r/spam', ['r/spam', '/r/Spam'], true],
  [{ text: '@spam', match: 'prefix' }, ['@spambot'], true],
  ['spam', ['@spam', 'https://spam.example.com/spam'], false],
])('blocking %j: %j gives %s', (entry, links, marked) => {
  for (const link of links) expect(blocked(`see (${link}).`, [entry]), link).toEqual(marked ? [link] : []);
});

test('an allowed phrase holds only for its own mention, allow wins, and what is ignored is not blocked', () => {
  const allow = ['idiot @carol'];
  expect(['@carol', '@bob'].map((name) => analyze(`you idiot ${name}`, { allow }).flagged)).toEqual([false, true]);
  const text = 'a.example.com, b.example.com';
  expect(blocked(text, ['example.com'], { allow: ['a.example.com'] })).toEqual(['b.example.com']);
  expect(blocked(text, ['example.com'], { ignore: [{ start: 2, end: 15 }] })).toEqual(['b.example.com']);
});

test.each([
  [{ text: 'two words', match: 'inside' }, /block\[1\]: "two words" can never match/],
  [{ text: 'example.com', match: 'inside' }, /can never match/],
  [{ text: 'word*', match: 'prefix' }, /needs no star/],
  [{ text: '\u200b' }, /can never match/],
  [{ text: 'a', label: 'spam' }, /label must be one of .*insult/],
  [{ text: 'a', match: 'suffix' }, /match must be/],
  [{ word: 'a' }, /unknown option "word"/],
  [7, /block\[1\] must be a string/],
  [undefined, /must be a string/],
])('the entry %j is refused', (entry, message) => {
  expect(() => detect('a', { block: ['a', entry] })).toThrow(OptionError);
  expect(() => detect('a', { block: ['a', entry] })).toThrow(message);
});

test('a blank entry is ignored', () => {
  const block = ['', ' ', '\u200b', { text: '', match: 'prefix' }, { text: ' ', match: 'inside' }];
  expect(blocked('a kettle', block)).toEqual([]);
});

test('changes to a list are noticed until it is frozen, and after that it is never read again', () => {
  const entry = { text: 'pot' };
  let reads = 0;
  const get = (list, key) => {
    reads += /^\d/.test(String(key));
    return list[key];
  };
  const block = new Proxy(['pan', entry], { get });
  const found = () => blocked('pan, pots, lid', block);
  expect(found()).toEqual(['pan']);
  entry.match = 'prefix';
  expect(found()).toEqual(['pan', 'pots']);
  block[0] = 'lid';
  Object.freeze(block);
  expect(found()).toEqual(['pots', 'lid']);
  reads = 0;
  expect([found(), reads]).toEqual([['pots', 'lid'], 0]);
});

test('a list marks the words that trying every entry at every place does', () => {
  const word = fc.constantFrom('pot', 'pots', 'spot', 'tea', 'team', 'steam');
  const phrase = fc.array(word, { minLength: 1, maxLength: 3 });
  const entry = fc.tuple(phrase, fc.constantFrom('word', 'prefix', 'inside'));
  const fits = { word: (a, b) => a === b, prefix: (a, b) => a.startsWith(b), inside: (a, b) => a.includes(b) };
  fc.assert(
    fc.property(fc.array(word, { maxLength: 12 }), fc.array(entry, { maxLength: 5 }), (words, drawn) => {
      const entries = drawn.map(([keys, match]) => [match === 'inside' ? keys.slice(0, 1) : keys, match]);
      const expected = words.map(() => false);
      for (const [keys, match] of entries)
        for (let at = 0; at + keys.length <= words.length; at++)
          if (keys.every((key, i) => fits[i === keys.length - 1 ? match : 'word'](words[at + i], key)))
            expected.fill(true, at, at + keys.length);
      const block = entries.map(([keys, match]) => ({ text: keys.join(' '), match }));
      expect(analyze(words.join(' '), { block }).words.map(({ score }) => score === 1)).toEqual(expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});
