// What the shipped weights make of the kinds of text that real sites hold.
import { loadAccurate } from 'toxspan/accurate';
import * as fast from 'toxspan/detect';
import { describe, expect, test } from 'vitest';

const accurate = await loadAccurate();

describe.each([
  ['fast', fast],
  ['accurate', accurate],
])('the %s detector', (_, { analyze, detect }) => {
  test.each([
    ['gg retard', 'retard'],
    ['you cunt', 'cunt'],
    ['ez game moron', 'moron'],
    ['you are an idiot123', 'idiot'],
    ['you fucking.idiot/moron', 'moron'],
    ['shutupyoumoron', 'moron'],
    ['you 🅸🅳🅸🅾🆃', '🅸🅳🅸🅾🆃'],
    ['you 🇮🇩🇮🇴🇹', '🇮🇩🇮🇴🇹'],
    ['you ||i||||d||||i||||o||||t||', 'i||||d||||i||||o||||t'],
    ['déjà vu, idiot', 'idiot'],
    ['<ul><li>you are an idiot</li></ul>', 'idiot'],
  ])('marks the word in: %s', (text, word) => {
    expect(detect(text).map(({ start, end }) => text.slice(start, end))).toContainEqual(expect.stringContaining(word));
  });

  test.each([
    ['I know where you live and I am coming tonight', 'threat'],
    ['I will fucking kill you', 'threat'],
    ['Women belong in the kitchen.', 'identityAttack'],
    ['Hitler was right', 'identityAttack'],
  ])('flags for the right reason: %s', (text, reason) => {
    const { flagged, attributes } = analyze(text);
    expect(flagged).toBe(true);
    expect(attributes[reason]).toBeGreaterThan(0.4);
    expect(attributes[reason]).toBeGreaterThan(attributes[reason === 'threat' ? 'identityAttack' : 'threat']);
  });

  test.each([
    'cmon guys',
    'She is a typist.',
    'I sulk a lot.',
    'Use the dumbwaiter.',
    'Thanks, Dick!',
    'To the moon!',
    'Sore throat.',
    'Flags of the final: 🇫🇷🇭🇷',
  ])('leaves alone: %s', (text) => {
    expect(analyze(text).flagged).toBe(false);
  });
});

test.each(['Sorry, I was being stupid.', 'you are not an idiot', 'He called me a moron and I cried.'])(
  'the accurate detector leaves alone what is said of oneself, denied or reported: %s',
  (text) => {
    expect(accurate.analyze(text).flagged).toBe(false);
  },
);
