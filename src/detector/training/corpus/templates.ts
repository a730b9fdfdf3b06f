// Jigsaw's identity templates, thinned, as corpus texts.
import type { Parts } from '../../../datasets/public/civil.js';
import { type IdentitySentence, readIdentity } from '../../../datasets/public/identity.js';
import { pick, sample } from './hash.js';
import { NAMES } from './names.js';
import { CIVIL, type SourceText } from './types.js';

/** Sentences of each template and label. One template is nearly all of the file. */
const KEPT = { train: 1200, dev: 250 };

/** Raters mark even a plain insult only this often. */
const WORDING_SHARE = 0.6;

function labelled({ text, toxic, wording = '' }: IdentitySentence): SourceText {
  if (!toxic) return { text, ...CIVIL };
  const start = text.search(new RegExp(`\\b${wording}\\b`));
  const span = { start, end: start + wording.length };
  return {
    text,
    attributes: { toxicity: 0.9, identityAttack: 0.9 },
    shares: [{ ...span, score: WORDING_SHARE }],
    typed: [{ ...span, label: 'identity attack' }],
    positive: true,
  };
}

/** At most `count` sentences of each template and label. */
export function thinned(sentences: readonly IdentitySentence[], count: number): IdentitySentence[] {
  const kindOf = ({ template, toxic }: IdentitySentence): string => `${template} ${toxic}`;
  return [...new Set(sentences.map(kindOf))].flatMap((kind) =>
    sample(
      sentences.filter((sentence) => kindOf(sentence) === kind),
      count,
    ),
  );
}

/** The dev part repeats every toxic sentence of the training part, so those are trained on only under other names. */
export async function readTemplates(folder: string): Promise<Parts<SourceText>> {
  const { train, dev } = await readIdentity(folder);
  const renamed = thinned(train, KEPT.train).map((sentence) => ({
    ...sentence,
    text: sentence.text.replace(/^\S+(?= is a )/, pick(NAMES.train, sentence.text)),
  }));
  const harmless = dev.filter(({ toxic }) => !toxic);
  return { train: renamed.map(labelled), dev: thinned(harmless, KEPT.dev).map(labelled), test: [] };
}
