// Lets other models fill in, and soften, what the corpus says of its texts.
import type { Backend } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { ToxspanError } from '../../common/errors.js';
import { mean } from '../../common/mean.js';
import { averageOpinions } from '../../decoding/average.js';
import type { Predictor } from '../../pipeline/model.js';
import { CORPUS_ATTRIBUTES, type CorpusAttribute, type CorpusText } from './corpus/types.js';

/** Gives each text a probability for each of its labels. */
export type TextTeacher = (texts: readonly string[]) => Promise<Record<string, number>[]>;

export interface Teachers {
  /** Finds spans. */
  words?: Predictor;
  /** Each judges whole English texts. */
  texts: readonly TextTeacher[];
  /** That of an accurate detector, which teaches the compact network unless a new one is trained. */
  transformer?: { files: Files; backend: Backend };
}

/** A teacher's part in the targets of a rated post's words, and in a text's toxicity where people gave one too. */
const SAY = { words: 0.6, toxicity: 0.5 };

const LABELS: Record<CorpusAttribute, RegExp> = {
  toxicity: /^toxic(?:ity)?$/i,
  insult: /^insult$/i,
  profanity: /^(?:obscene|profanity)$/i,
  threat: /^threat$/i,
  identityAttack: /^identity.?(?:hate|attack)$/i,
};

/** Their labels are whole, or are there to correct what such models get wrong. */
const UNTAUGHT = ['rated', 'written', 'identity-templates', 'own'];

/** Such models miss much hate, so they have no say on it. They would only confirm what is known to be civil. */
export const wantsTeacher = ({ source, language, attributes }: CorpusText): boolean =>
  !language && !UNTAUGHT.includes(source) && attributes.toxicity !== 0 && !((attributes.identityAttack ?? 0) >= 0.5);

function taught({ attributes, ...row }: CorpusText, opinions: Record<string, number>[]): CorpusText {
  const said: CorpusText['attributes'] = {};
  for (const name of CORPUS_ATTRIBUTES) {
    const chances = opinions.flatMap(Object.entries).filter(([label]) => LABELS[name].test(label));
    if (chances.length > 0) said[name] = mean(chances.map(([, chance]) => chance));
  }
  if (said.toxicity === undefined)
    throw new ToxspanError(
      `a teacher needs the label toxic or toxicity, but has ${Object.keys(opinions[0]).join(', ')}`,
    );
  const toxicity = (1 - SAY.toxicity) * (attributes.toxicity ?? said.toxicity) + SAY.toxicity * said.toxicity;
  // Where the teacher sees abuse in a polite rewrite, it is no longer known that no word is toxic.
  const shares = row.shares?.length === 0 && said.toxicity >= 0.5 ? undefined : row.shares;
  return { ...row, shares, attributes: { ...said, ...attributes, toxicity } };
}

export async function withTeachers(rows: readonly CorpusText[], teachers: Teachers): Promise<CorpusText[]> {
  const changed = new Map<CorpusText, CorpusText>();
  const rated = rows.filter(({ source, toxicPost }) => toxicPost && source !== 'own');
  for (const [i, words] of ((await teachers.words?.probabilities(rated.map(({ text }) => text))) ?? []).entries()) {
    const mixed = averageOpinions(rated[i].text, [rated[i].shares ?? [], words], [1 - SAY.words, SAY.words]);
    changed.set(rated[i], { ...rated[i], shares: mixed.filter(({ score }) => score > 0) });
  }
  const asked = teachers.texts.length > 0 ? rows.filter(wantsTeacher) : [];
  const opinions: Record<string, number>[][] = [];
  for (const teacher of teachers.texts) opinions.push(await teacher(asked.map(({ text }) => text)));
  for (const [i, row] of asked.entries())
    changed.set(
      row,
      taught(
        row,
        opinions.map((all) => all[i]),
      ),
    );
  return rows.map((row) => changed.get(row) ?? row);
}
