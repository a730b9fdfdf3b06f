// Random inputs that several areas' properties share.
import fc from 'fast-check';

const PIECES = [
  ..."ab Z1.!*-'’\n\t",
  'fool',
  "n't",
  '🙂',
  '👩‍👩‍👧',
  '🇳🇴',
  '👍🏽',
  'e\u0301',
  '\u200b',
  '\u200c',
  '\u00a0',
  '中',
  'กำ',
  '𝒳',
];

/** Short texts, dense in the characters that shift offsets. */
export const awkwardText = fc.array(fc.constantFrom(...PIECES), { maxLength: 24 }).map((pieces) => pieces.join(''));

/** Spans inside [0, length], which may overlap or be empty. */
export const spansWithin = (length, labels = [undefined]) =>
  fc.array(
    fc
      .tuple(fc.nat(length), fc.nat(length), fc.constantFrom(...labels))
      .map(([a, b, label]) => ({ start: Math.min(a, b), end: Math.max(a, b), ...(label && { label }) })),
    { maxLength: 6 },
  );
