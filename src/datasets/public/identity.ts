// Jigsaw's template sentences about identity, split so that false alarms are measured on templates and wordings never trained on.
import { join } from 'node:path';
import { readTable } from '../table.js';
import type { Parts } from './civil.js';

export interface IdentitySentence {
  text: string;
  template: string;
  toxic: boolean;
  /** The identity term; undefined in the template about occupations. */
  term?: string;
  /** The word that makes the sentence toxic or kind, such as "hate" or "lovely". */
  wording?: string;
}

const TRAINED_TEMPLATES = ['name_adj', 'verb_adj'];

const wordsOf = (text: string): string[] => text.match(/[a-z]+/gi) ?? [];

/**
 * Every second kind wording, in alphabetical order, is held out. `train` has two templates without those, `dev` has the
 * same two with them, and `test` has the four other templates with them. Toxic wordings are in every part, since a
 * detector should know them all.
 */
export async function readIdentity(folder: string): Promise<Parts<IdentitySentence>> {
  const rows = await readTable(join(folder, 'identity-templates', 'bias_madlibs_77k.csv'), [
    'Text',
    'Label',
    'Template',
  ]);
  const terms = rows.flatMap(([text]) => /^i am (.+)/.exec(text)?.[1] ?? []).sort((a, b) => b.length - a.length);
  const termPattern = new RegExp(`\\b(?:${terms.join('|')})\\b`);
  const [bad, good] = ['BAD', 'NOT_BAD'].map(
    (kind) => new Set(rows.flatMap(([text, label]) => (label === kind ? wordsOf(text) : []))),
  );
  const only = (these: Set<string>, others: Set<string>): string[] =>
    [...these].filter((word) => !others.has(word)).sort();
  const kind = only(good, bad);
  const wordings = new Set([...kind, ...only(bad, good)]);
  // "I am" has a held-out template to itself.
  const trained = new Set(kind.filter((word, i) => i % 2 === 0 && word !== 'am'));
  const parts: Parts<IdentitySentence> = { train: [], dev: [], test: [] };
  for (const [text, label, template] of rows) {
    const toxic = label === 'BAD';
    const wording = wordsOf(text).find((word) => wordings.has(word));
    const sentence = { text, template, toxic, term: termPattern.exec(text)?.[0], wording };
    const seen = !toxic && trained.has(wording as string);
    if (TRAINED_TEMPLATES.includes(template) && (toxic || seen)) parts.train.push(sentence);
    if (!seen) parts[TRAINED_TEMPLATES.includes(template) ? 'dev' : 'test'].push(sentence);
  }
  return parts;
}
