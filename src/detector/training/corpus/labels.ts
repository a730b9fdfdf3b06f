// What a row of each public set teaches. Where a label only makes something likely, the target is soft.
import { mean } from '../../../common/mean.js';
import { mapValues } from '../../../common/records.js';
import { evenOut } from './even.js';
import type { Lexicon } from './lexicon.js';
import type { Cells } from './records.js';
import { removedWords } from './rewrites.js';
import { CIVIL, type SourceText } from './types.js';

export type Labeller = (row: Cells, lexicon: Lexicon) => SourceText | SourceText[];

const hateful = (text: string, attributes: SourceText['attributes']): SourceText => ({
  text,
  attributes: { toxicity: 0.9, identityAttack: 1, ...attributes },
  positive: true,
});

/**
 * "Not hateful" does not mean civil, so a rude text teaches nothing about toxicity. The others get a soft target, or
 * that head would see only positives in this source's style.
 */
function notHateful(text: string, { isRude }: Lexicon, toxicity: number, identityAttack?: number): SourceText {
  const attributes = { ...(!isRude(text) && { toxicity }), ...(identityAttack !== undefined && { identityAttack }) };
  return { text, attributes, positive: false };
}

export const dynahate: Labeller = ({ text, label }, lexicon) =>
  label === '1' ? hateful(text, {}) : notHateful(text, lexicon, 0.15, 0);

/** The label is a cut through one scale from kind to genocidal, so plain abuse is on both sides of it. */
export const measuringHate: Labeller = ({ text, label }, lexicon) =>
  label === '1' ? hateful(text, { toxicity: 0.95, identityAttack: 0.8 }) : notHateful(text, lexicon, 0.25, 0.1);

/** "Not sexist" leaves room for an attack on another group. Category 1.1 is threats, and 1.2 incitement. */
export const edos: Labeller = ({ text, label_vector: kind }, lexicon) => {
  if (kind === 'none') return notHateful(text, lexicon, 0.25, lexicon.hasSlur(text) ? undefined : 0.1);
  const threat = { '1.1': 0.9, '1.2': 0.7 }[kind.slice(0, 3)] ?? 0;
  return hateful(text, { toxicity: 0.8, identityAttack: 0.9, threat });
};

export const hatemoji: Labeller = ({ text, type, label_gold: label }, lexicon) =>
  label === '1'
    ? hateful(text, { threat: type === 'threateninglanguage' ? 0.9 : 0 })
    : notHateful(text, lexicon, 0.15, 0);

/**
 * "Offensive" is mostly profanity, and is given too readily to African American English. So it counts for less than a
 * whole rater, and teaches neither insult nor identity attack.
 */
export const davidson: Labeller = ({ tweet: text, count, hate_speech, offensive_language }, lexicon) => {
  const [hate, offensive] = [hate_speech, offensive_language].map((votes) => Number(votes) / Number(count));
  if (hate + offensive === 0) return { text, ...CIVIL, ...(lexicon.hasListed(text) && { shares: undefined }) };
  const profanity = lexicon.hasListed(text) && { profanity: hate + offensive };
  const attributes = { toxicity: hate + 0.75 * offensive, identityAttack: hate, ...profanity };
  return { text, attributes, positive: hate + offensive > 0.5 };
};

/** Anger, annoyance and disgust. */
const HOSTILE_EMOTIONS = ['2', '3', '11'];

/** Nobody rated toxicity, so a hostile or rude comment has no label, and serves only for distilling. */
export const goemotions: Labeller = ({ text, emotions }, { isRude }) =>
  isRude(text) || emotions.split(',').some((id) => HOSTILE_EMOTIONS.includes(id))
    ? { text, attributes: {} }
    : { text, ...CIVIL };

/** A toxic sentence and one rewrite. Rewrites often keep the sting, so their target is soft, and rude ones are left out. */
export const paradetox: Labeller = (row, { isRude }) => {
  // Only the rewrites have capitals.
  const [text, ...others] = [row.toxic, row.neutral1, row.neutral2, row.neutral3].map((cell) =>
    evenOut({ text: cell }).text.toLowerCase(),
  );
  const rewrites = others
    .filter((rewrite) => rewrite && !isRude(rewrite))
    .map((rewrite) => ({ rewrite, shares: removedWords(text, rewrite, isRude) }));
  const best = rewrites.find(({ shares }) => shares) ?? rewrites.at(0);
  const toxic = { text, origin: row.toxic, attributes: { toxicity: 0.9 }, shares: best?.shares, positive: true };
  if (!best) return toxic;
  const shares = best.shares && [];
  return [toxic, { text: best.rewrite, origin: row.toxic, attributes: { toxicity: 0.15 }, shares, positive: false }];
};

/** Of the sentences that workers could not rewrite, those whose very meaning they found toxic. */
export const unrewritable: Labeller = (row) => {
  if (row['OUTPUT:reasons'] !== '{"toxic_content":true}') return [];
  const text = row['INPUT:toxic_comment'].slice(1, -1).replaceAll('\\"', '"');
  return { text, attributes: { toxicity: 0.85 }, positive: true };
};

/** Model-labelled, and wrong now and then. */
export const jigsaw =
  (positive: boolean): Labeller =>
  ({ text }) => ({ text, attributes: { toxicity: positive ? 0.85 : 0.05 }, positive });

/** The user's last utterance. Each annotator has a column for each rating, and a negative rating means abuse. */
export const convabuse: Labeller = (row) => {
  const ratings = Object.keys(row).filter((column) => column.includes('_is_abuse.') && Number(row[column]) === 1);
  const toxicity = mean(ratings.map((column) => Number(column.includes('.-'))));
  return ratings.length > 0 ? { text: row.user, attributes: { toxicity }, positive: toxicity > 0.5 } : [];
};

export const jigsawBalanced: Labeller = ({ text, label }) =>
  label === '1' ? { text, attributes: { toxicity: 0.9 }, positive: true } : { text, ...CIVIL };

/** The hate is often too veiled for a reader to see, and the other tweets are from the same accounts. */
export const implicitHate: Labeller = ({ text, label }, lexicon) =>
  label === 'hate' ? hateful(text, { toxicity: 0.65, identityAttack: 0.7 }) : notHateful(text, lexicon, 0.15, 0.1);

/** Most kinds of incivility, such as impatience, are too mild to remove. */
export const incivility: Labeller = ({ comment_body: text, tbdf: kind }, { isRude }) => {
  if (kind === 'None') return isRude(text) ? { text, attributes: {} } : { text, ...CIVIL };
  const rude = /^(?:Insulting|Vulgarity|Identity)/.test(kind);
  return { text, attributes: { toxicity: rude ? 0.8 : 0.35, threat: 0 }, positive: rude || undefined };
};

/** For a source whose texts are nearly all harmless, and have no label. */
export const everyday: Labeller = ({ text }, { isRude }) =>
  isRude(text) ? { text, attributes: {} } : { text, ...CIVIL };

/** Jigsaw's six labels, on the English comment and on its French translation. */
export const jigsawFrench: Labeller = (row) => {
  const columns = {
    toxicity: 'toxic',
    insult: 'insult',
    profanity: 'obscene',
    threat: 'threat',
    identityAttack: 'identity_hate',
  };
  const attributes = mapValues(columns, (column) => 0.9 * Number(row[column]));
  const labels = row.toxic === '1' ? { attributes, positive: true } : { ...CIVIL, attributes };
  return [
    { text: row.original_text, ...labels },
    { text: row.content, language: 'fr', origin: row.original_text, ...labels },
  ];
};
