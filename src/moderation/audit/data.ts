// Gathers the held-out texts of an audit from the public sets.
import { join } from 'node:path';
import { readCivil } from '../../datasets/public/civil.js';
import { readIdentity } from '../../datasets/public/identity.js';
import { readDataset } from '../../datasets/read.js';
import { sample } from '../../detector/training/corpus/hash.js';
import { isSlur, readLexicon } from '../../detector/training/corpus/lexicon.js';
import { NAMES } from '../../detector/training/corpus/names.js';
import { SOURCES } from '../../detector/training/corpus/sources.js';
import { thinned } from '../../detector/training/corpus/templates.js';
import { isToxic } from '../../detector/training/corpus/types.js';
import { isHeldOut, LANGUAGES, writtenTexts } from '../../detector/training/written/index.js';
import type { AuditData, WideData } from './audit.js';
import { dialectTexts } from './dialect.js';

export type Split = 'dev' | 'test';

const drawn = (texts: readonly string[], most: number): string[] =>
  sample(
    texts.map((text) => ({ text })),
    most,
  ).map(({ text }) => text);

/**
 * Civil comments (Wikipedia's, unless you have your own), identity sentences and SemEval's posts. In the development part,
 * the toxic identity sentences differ from trained ones only in a name.
 */
export async function readAuditData(folder: string, split: Split, most: number, own?: string[]): Promise<AuditData> {
  const posts = await readDataset(join(folder, 'semeval2021', split === 'dev' ? 'tsd_trial.csv' : 'tsd_test.csv'));
  return {
    civil: drawn(own ?? (await readCivil(folder))[split], most),
    identity: thinned((await readIdentity(folder))[split], most),
    posts: sample(posts, most),
  };
}

/** The written texts have no test part, so both splits get their development part. */
export function readWrittenData(most: number): Pick<WideData, 'languages' | 'written' | 'abuse' | 'threats'> {
  const rows = writtenTexts().flatMap((row) => (isHeldOut(row.group) ? { ...row, positive: isToxic(row) } : []));
  const english = rows.filter(({ language }) => !language);
  const sourceOf = (belongs: (row: (typeof rows)[0]) => boolean) => ({
    hate: false,
    texts: sample(rows.filter(belongs), most),
  });
  const kinds = new Set(english.map(({ group }) => group.split('/')[0]));
  const textsWith = (name: 'toxicity' | 'threat'): string[] =>
    drawn(
      english.flatMap(({ text, attributes }) => ((attributes[name] ?? 0) > 0.5 ? text : [])),
      most,
    );
  return {
    languages: Object.fromEntries(
      LANGUAGES.slice(1).map((code) => [code, { written: sourceOf(({ language }) => language === code) }]),
    ),
    written: Object.fromEntries(
      [...kinds].map((kind) => [kind, sourceOf(({ group }) => group.startsWith(`${kind}/`))]),
    ),
    abuse: textsWith('toxicity'),
    threats: textsWith('threat'),
  };
}

/** The sources' texts as they were published, not evened out, and at most `most` of each kind. */
export async function readWideData(folder: string, split: Split, most: number): Promise<WideData> {
  const lexicon = await readLexicon(folder);
  const sources: WideData['sources'] = {};
  const own = readWrittenData(most);
  let tweets: string[] = [];
  for (const [name, { judges, read }] of Object.entries(SOURCES)) {
    if (!judges) continue;
    const texts = (await read(folder, lexicon, split))[split].filter(({ positive }) => positive !== undefined);
    for (const [code, table] of Object.entries({ ...own.languages, en: sources })) {
      const some = texts.filter(({ language = 'en' }) => language === code);
      if (some.length > 0) table[name] = { hate: judges === 'identityAttack', texts: sample(some, most) };
    }
    if (name === 'davidson-tweets') tweets = texts.flatMap(({ text, positive }) => (positive ? [] : text));
  }
  const slurs = lexicon.entries.filter((entry) => isSlur(entry) && /^[a-z]+$/.test(entry.word));
  return {
    ...own,
    sources,
    names: drawn(NAMES[split], most),
    slurs: drawn(
      slurs.map(({ word }) => word),
      most,
    ),
    dialect: Object.fromEntries(
      Object.entries(dialectTexts(tweets)).map(([kind, texts]) => [kind, drawn(texts, most)]),
    ),
  };
}
