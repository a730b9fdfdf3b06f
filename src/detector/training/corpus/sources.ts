// The corpus's sources: their files, their parts, and what labels each.
import { join } from 'node:path';
import type { Options } from 'csv-parse/sync';
import { civilPart, type Parts, readCivil } from '../../../datasets/civil.js';
import type { DataName } from '../../../datasets/public-sets.js';
import { hashOf } from '../../../datasets/ratings.js';
import { writtenTexts } from '../written/index.js';
import { type Part, partOf } from './hash.js';
import * as labels from './labels.js';
import type { Lexicon } from './lexicon.js';
import { readRated } from './rated.js';
import { type Cells, readRecords } from './records.js';
import { readTemplates } from './templates.js';
import { CIVIL, type SourceText } from './types.js';

/** With `only`, the other parts may be left out. */
type Reader = (folder: string, lexicon: Lexicon, only?: Part) => Promise<Parts<SourceText>>;

export interface Source {
  /** What its verdict is about. An audit leaves out a source without one. */
  judges?: 'toxicity' | 'identityAttack';
  read: Reader;
}

/** A file's name, its part or how to find each row's, and its labeller. */
type SourceFile = [name: string, part: Part | ((row: Cells) => Part), label: labels.Labeller];

function fromFiles(set: DataName, files: SourceFile[], options?: Options): Reader {
  return async (folder, lexicon, only) => {
    const parts: Parts<SourceText> = { train: [], dev: [], test: [] };
    for (const [name, part, label] of files) {
      if (only && typeof part === 'string' && part !== only) continue;
      for (const row of await readRecords(join(folder, set, name), options)) {
        const own = typeof part === 'string' ? part : part(row);
        if (own === (only ?? own)) parts[own].push(...[label(row, lexicon)].flat());
      }
    }
    return parts;
  };
}

const threeFiles = (label: labels.Labeller, train: string, dev: string, test: string): SourceFile[] => [
  [train, 'train', label],
  [dev, 'dev', label],
  [test, 'test', label],
];

const readWikipedia: Reader = async (folder, lexicon) => {
  const toxic: labels.Labeller = ({ text, label }) =>
    label === '1' ? { text, attributes: { toxicity: 0.8 }, positive: true } : [];
  const parts = await fromFiles('wikipedia-talk', [['gc.csv', ({ text }) => civilPart(text), toxic]])(folder, lexicon);
  for (const [part, texts] of Object.entries(await readCivil(folder)) as [Part, string[]][]) {
    parts[part].push(...texts.map((text) => ({ text, ...CIVIL })));
  }
  return parts;
};

/** A tenth of the groups of twins is for development. */
const readWritten: Reader = async () => {
  const parts: Parts<SourceText> = { train: [], dev: [], test: [] };
  for (const { group, ...text } of writtenTexts()) parts[hashOf(group) % 10 === 0 ? 'dev' : 'train'].push(text);
  return parts;
};

/** Of a text that two sources have, the corpus keeps the first. */
export const SOURCES: Record<string, Source> = {
  rated: { read: readRated },
  written: { read: readWritten },
  'wikipedia-talk': { judges: 'toxicity', read: readWikipedia },
  'identity-templates': { read: readTemplates },
  dynahate: {
    judges: 'identityAttack',
    read: fromFiles('dynahate', threeFiles(labels.dynahate, 'train_20000_rs1.csv', 'dev_500.csv', 'test_2000.csv')),
  },
  'measuring-hate-speech': {
    judges: 'identityAttack',
    read: fromFiles(
      'measuring-hate-speech',
      threeFiles(labels.measuringHate, 'train_20692.csv', 'dev_500.csv', 'test_2000.csv'),
    ),
  },
  edos: {
    judges: 'identityAttack',
    read: fromFiles('edos', [['edos_labelled_aggregated.csv', ({ split }) => split as Part, labels.edos]]),
  },
  hatemoji: {
    judges: 'identityAttack',
    read: fromFiles('hatemoji', threeFiles(labels.hatemoji, 'train.csv', 'validation.csv', 'test.csv')),
  },
  'davidson-tweets': {
    judges: 'toxicity',
    read: fromFiles('davidson-tweets', [['labeled_data.csv', ({ tweet }) => partOf(tweet), labels.davidson]]),
  },
  paradetox: {
    judges: 'toxicity',
    read: fromFiles('paradetox', [
      ['paradetox.tsv', ({ toxic }) => partOf(toxic), labels.paradetox],
      ['paradetox_cannot_rewrite.tsv', (row) => partOf(row['INPUT:toxic_comment']), labels.unrewritable],
    ]),
  },
  goemotions: {
    judges: 'toxicity',
    read: fromFiles('goemotions', threeFiles(labels.goemotions, 'train.tsv', 'dev.tsv', 'test.tsv'), {
      columns: ['text', 'emotions', 'id'],
    }),
  },
  // These files are their authors' dev and test parts.
  'jigsaw-sentences': {
    judges: 'toxicity',
    read: fromFiles(
      'jigsaw-sentences',
      [
        ['dev_normal', 'dev', labels.jigsaw(false)],
        ['dev_toxic', 'dev', labels.jigsaw(true)],
        ['test_10k_normal', 'test', labels.jigsaw(false)],
        ['test_10k_toxic', 'test', labels.jigsaw(true)],
      ],
      { columns: ['text'], quote: false },
    ),
  },
  // The unseen site: no part of it is trained on.
  convabuse: {
    judges: 'toxicity',
    read: fromFiles('convabuse', [
      ['ConvAbuseEMNLPtrain.csv', 'dev', labels.convabuse],
      ['ConvAbuseEMNLPvalid.csv', 'dev', labels.convabuse],
      ['ConvAbuseEMNLPtest.csv', 'test', labels.convabuse],
    ]),
  },
};
