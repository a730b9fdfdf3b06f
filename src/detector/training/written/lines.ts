// Turns a written line, `LABELS|text with ⟦marked⟧ words`, into a text of the corpus.
import type { Span } from '../../../spans/types.js';
import type { ToxicLabel } from '../../scorer.js';
import type { CorpusText } from '../corpus/types.js';

const LABELS: Record<string, ToxicLabel> = {
  i: 'insult',
  p: 'profanity',
  t: 'threat',
  h: 'identity attack',
  o: 'other',
};

const LINE = /^([iptho]*)\|((?:[^⟦⟧]|⟦[^⟦⟧]+⟧)+)$/;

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
  return { text, source, attributes, shares: typed.map(({ start, end }) => ({ start, end, score: toxicity })), typed };
}

/**
 * Reads one line. Its letters are keys of `LABELS`, none for a harmless text, and the first is the label of its spans.
 *
 * @example parseLine('i|you ⟦fool⟧').typed // [{ start: 4, end: 8, label: 'insult' }]
 */
export function parseLine(line: string): CorpusText {
  const [, letters = '', marked] = LINE.exec(line) ?? [];
  if (marked === undefined || (letters === '' && marked.includes('⟦'))) {
    throw new Error(`Expected LABELS|text, with paired ⟦ ⟧ and only in a toxic text, but got ${JSON.stringify(line)}`);
  }
  const labels = [...letters].map((letter) => LABELS[letter] as ToxicLabel);
  const typed = [...marked.matchAll(/⟦[^⟧]+⟧/g)].map(({ index, 0: mark }, earlier) => {
    const start = index - 2 * earlier;
    return { start, end: start + mark.length - 2, label: labels[0] as ToxicLabel };
  });
  return labelledText(marked.replace(/[⟦⟧]/g, ''), labels, typed);
}
