// One corpus for both detectors, from the public sets.
import { join } from 'node:path';
import { readIdentity } from '../../../datasets/public/identity.js';
import { quoting } from '../../../datasets/public/quoting.js';
import type { RatedPost } from '../../../datasets/public/ratings.js';
import { semevalTexts, splitRatedPosts } from '../../../datasets/public/ratings.js';
import { DATA_NAMES, type DataName } from '../../../datasets/public/sets.js';
import { evenOut } from './even.js';
import { withoutLeaks } from './leaks.js';
import { type LexiconEntry, readLexicon } from './lexicon.js';
import { NAMES } from './names.js';
import { readRecords } from './records.js';
import { SOURCES } from './sources.js';
import type { CorpusText, SourceText } from './types.js';

/** All that it reads. Some are there only to be kept out of training. */
export const CORPUS_SETS: readonly DataName[] = DATA_NAMES.filter((name) => name !== 'wnut17' && name !== 'litbank');

export interface Corpus {
  train: CorpusText[];
  /** Every source's development part. */
  dev: CorpusText[];
  /** The rated posts of `dev`, unchanged and with their raters, for `strictExample`. */
  ratedDev: RatedPost[];
  lexicon: LexiconEntry[];
  /** People's names that training may use. An audit uses others. */
  names: string[];
}

interface Entry {
  row: CorpusText;
  /** The text as it is trained on, as it was published, and what it was made from. */
  forms: string[];
}

function entryOf(source: string, { positive: _, origin, ...raw }: SourceText): Entry {
  const row = evenOut({ source, ...raw });
  return { row, forms: [row.text, raw.text, origin ?? raw.text] };
}

/** Without empty texts and repeats. Emoji count here, since some twins differ in nothing else. */
function distinct(rows: readonly CorpusText[]): CorpusText[] {
  const seen = new Set(['']);
  return rows.filter(({ text }) => {
    const key = text.toLowerCase().replace(/[\s\p{P}]/gu, '');
    return !seen.has(key) && seen.add(key);
  });
}

/** Held-out texts that are in no source's parts. */
async function otherHeldOut(folder: string): Promise<string[]> {
  const { dev, test } = await readIdentity(folder);
  const scored = await readRecords(
    join(folder, 'perspective-scores', 'perspective_wikipedia_2k_score_sample_20180829.csv'),
  );
  return [
    ...[...dev, ...test].map(({ text }) => text),
    ...scored.map((row) => row.comment_text),
    ...(await semevalTexts(folder, 'trial')),
  ];
}

/** @param folder holds `CORPUS_SETS`, as `fetchData` leaves them */
export async function readCorpus(folder: string): Promise<Corpus> {
  const lexicon = await readLexicon(folder);
  const parts: Record<'train' | 'dev' | 'test', Entry[]> = { train: [], dev: [], test: [] };
  for (const [name, { read }] of Object.entries(SOURCES)) {
    const texts = await read(folder, lexicon);
    for (const part of ['train', 'dev', 'test'] as const) {
      for (const text of texts[part]) parts[part].push(entryOf(name, text));
    }
  }
  const bothForms = (text: string): string[] => [text, evenOut({ text }).text];
  const testPosts = (await semevalTexts(folder, 'test')).flatMap(bothForms);
  const heldOut = [
    ...[...parts.dev, ...parts.test].flatMap(({ forms }) => forms),
    ...(await otherHeldOut(folder)).flatMap(bothForms),
    ...testPosts,
  ];
  const apart = (entries: Entry[], texts: string[]): CorpusText[] =>
    withoutLeaks(entries, ({ forms }) => forms, texts).map(({ row }) => row);
  const quotes = quoting([...(await semevalTexts(folder, 'trial')), ...testPosts]);
  return {
    train: distinct(apart(parts.train, heldOut)).filter(({ text }) => !quotes(text)),
    dev: apart(parts.dev, testPosts).filter(({ text }) => text),
    ratedDev: (await splitRatedPosts(folder)).dev,
    lexicon: lexicon.entries,
    names: NAMES.train,
  };
}
