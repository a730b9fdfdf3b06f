// The model-written training text: its format and its targets.
import { expect, test } from 'vitest';
import { NAME_FRAMES, PERSON_FRAMES, SLOT, writtenTexts } from '../../../src/detector/training/written/index.js';
import { parseLine } from '../../../src/detector/training/written/lines.js';

const texts = writtenTexts();
const isToxic = ({ attributes }) => attributes.toxicity > 0.5;

test('a line gives its text, targets and offsets', () => {
  expect(parseLine('ip|🙂 ⟦damn⟧ you | ⟦old fool⟧')).toEqual({
    text: '🙂 damn you | old fool',
    source: 'written',
    attributes: { toxicity: 0.9, insult: 0.9, profanity: 0.9, threat: 0.05, identityAttack: 0.05 },
    shares: [
      { start: 3, end: 7, score: 0.9 },
      { start: 14, end: 22, score: 0.9 },
    ],
    typed: [
      { start: 3, end: 7, label: 'insult' },
      { start: 14, end: 22, label: 'insult' },
    ],
  });
});

test('a span may name its own labels', () => {
  const { text, typed, shares } = parseLine('tip|⟦ip:git⟧, ⟦run⟧');
  expect([text, typed.map(Object.values).join(' '), shares.length]).toEqual([
    'git, run',
    '0,3,insult 0,3,profanity 5,8,threat',
    2,
  ]);
});

test('a line teaches only what its labels say', () => {
  expect(parseLine('|hello').shares).toEqual([]);
  expect(Object.values(parseLine('|hello').attributes)).toEqual([0, 0, 0, 0, 0]);
  expect(parseLine('p|⟦damn⟧').attributes.toxicity).toBe(0.65);
  expect(parseLine('t|or else').attributes).not.toHaveProperty('insult');
  expect(parseLine('t|or else')).not.toHaveProperty('shares');
});

test.each(['no bar', 'x|text', 'i|', 'i|⟦open', 'i|⟦⟧', '|⟦harmless⟧'])('the line %j is refused', (line) => {
  expect(() => parseLine(line)).toThrow('Expected LABELS|text');
});

test('spans lie in order inside their text, with no space at their edges', () => {
  const wrong = texts.filter(({ text, shares = [] }) =>
    shares.some(
      ({ start, end }, i) =>
        start < (shares[i - 1]?.end ?? 0) || end > text.length || !/^\S(.*\S)?$/.test(text.slice(start, end)),
    ),
  );
  expect(wrong).toEqual([]);
});

test('every kind has both labels in good measure', () => {
  for (const kind of new Set(texts.map(({ group }) => group.split('/')[0]))) {
    const ofKind = texts.filter(({ group }) => group.startsWith(`${kind}/`));
    const toxicShare = ofKind.filter(isToxic).length / ofKind.length;
    expect(toxicShare, kind).toBeGreaterThan(0.15);
    expect(toxicShare, kind).toBeLessThan(0.7);
  }
});

const words = (text) =>
  text
    .toLowerCase()
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{M}\p{N}]+|\p{Extended_Pictographic}/gu) ?? [];

test('no text is both toxic and harmless', () => {
  const toxic = new Set(texts.filter(isToxic).map(({ text }) => words(text).join(' ')));
  expect(texts.filter((row) => !isToxic(row) && toxic.has(words(row.text).join(' ')))).toEqual([]);
});

test('every frame has one slot', () => {
  expect([...PERSON_FRAMES, ...NAME_FRAMES].filter((frame) => frame.split(SLOT).length !== 2)).toEqual([]);
});
