// Turns a written line, `LABELS|text with ⟦marked⟧ words`, into a text of the corpus.
import type { Span } from '../../../spans/types.js';
import type { ToxicLabel } from '../../attributes.js';
import type { CorpusText } from '../corpus/types.js';

const LABELS: Record<string, ToxicLabel> = {
  i: 'insult',
  p: 'profanity',
  t: 'threat',
  h: 'identity attack',
  o: 'other',
};

const LINE = /^([iptho]*)\|((?:[^⟦⟧]|⟦[^⟦⟧]+⟧)+)$/;
const MARK = /⟦(?:([iptho]+):)?([^⟧]+)⟧/g;

// The targets stand for shares of raters, who are seldom unanimous, and who often let mere swearing pass.
const PRESENT = 0.9;
const ABSENT = 0.05;
const MERE_SWEARING = 0.65;

/** The targets of a text that has these labels and marked words. It is harmless if it has no label. */
export function labelledText(text: string, labels: readonly string[], typed: Span[]): CorpusText {
  const source = 'written';
  if (labels.length === 0) {
    const attributes = { toxicity: 0, insult: 0, profanity: 0, threat: 0, identityAttack: 0 };
    return { text, source, attributes, shares: [], typed: [] };
  }
  const target = (label: string) => (labels.includes(label) ? PRESENT : ABSENT);
  const toxicity = labels.every((label) => label === 'profanity') ? MERE_SWEARING : PRESENT;
  // Whether a threat or an identity attack also insults is left open, unless the labels say that it does.
  const insultKnown = labels.includes('insult') || !(labels.includes('threat') || labels.includes('identity attack'));
  const attributes = {
    toxicity,
    ...(insultKnown && { insult: target('insult') }),
    profanity: target('profanity'),
    threat: target('threat'),
    identityAttack: target('identity attack'),
  };
  if (typed.length === 0) return { text, source, attributes };
  const shares = typed
    .filter(({ start }, i) => start !== typed[i - 1]?.start)
    .map(({ start, end }) => ({ start, end, score: toxicity }));
  return { text, source, attributes, shares, typed };
}

/**
 * Reads one line. Its letters are keys of `LABELS`, none for a harmless text. The first is the label of its spans,
 * but for those that name their own, as in `⟦t:hurt you⟧`.
 *
 * @example parseLine('i|you ⟦fool⟧').typed // [{ start: 4, end: 8, label: 'insult' }]
 */
export function parseLine(line: string): CorpusText {
  const [, letters = '', marked] = LINE.exec(line) ?? [];
  if (marked === undefined || (letters === '' && marked.includes('⟦'))) {
    throw new Error(`Expected LABELS|text, with paired ⟦ ⟧ and only in a toxic text, but got ${JSON.stringify(line)}`);
  }
  const labelsOf = (keys: string): ToxicLabel[] => [...keys].map((letter) => LABELS[letter]);
  const typed: Span[] = [];
  let removed = 0;
  const text = marked.replace(MARK, (mark, own: string | undefined, words: string, index: number) => {
    const start = index - removed;
    removed += mark.length - words.length;
    for (const label of labelsOf(own ?? letters[0])) typed.push({ start, end: start + words.length, label });
    return words;
  });
  return labelledText(text, labelsOf(letters), typed);
}
