// The corpus's sources: their files, their parts, and what labels each.
import { civilPart, type Parts, readCivil } from '../../../datasets/public/civil.js';
import { isHeldOut, writtenTexts } from '../written/index.js';
import { fromFiles, type Reader, type Source, type SourceFile } from './files.js';
import { FOREIGN_SOURCES } from './foreign.js';
import { byText, type Part, partOf } from './hash.js';
import * as labels from './labels.js';
import { readRated } from './rated.js';
import { readTemplates } from './templates.js';
import { CIVIL, type SourceText } from './types.js';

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

const readWritten: Reader = async () => {
  const parts: Parts<SourceText> = { train: [], dev: [], test: [] };
  for (const { group, ...text } of writtenTexts()) parts[isHeldOut(group) ? 'dev' : 'train'].push(text);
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
  'jigsaw-french': {
    judges: 'toxicity',
    read: fromFiles('jigsaw-french', [['subset_jigsaw.csv', (row) => partOf(row.original_text), labels.jigsawFrench]]),
  },
  'jigsaw-balanced': {
    judges: 'toxicity',
    read: fromFiles('jigsaw-balanced', [['test.csv', byText, labels.jigsawBalanced]], { columns: ['text', 'label'] }),
  },
  'implicit-hate': {
    judges: 'identityAttack',
    read: fromFiles('implicit-hate', [['implicitHate.json', byText, labels.implicitHate]]),
  },
  'github-incivility': {
    judges: 'toxicity',
    read: fromFiles('github-incivility', [
      ['annotated_comment_level.csv', (row) => partOf(row.comment_body), labels.incivility],
    ]),
  },
  'stack-overflow': {
    judges: 'toxicity',
    read: fromFiles('stack-overflow', [['train3098itemPOLARITY.csv', byText, labels.everyday]], {
      columns: ['id', 'sentiment', 'text'],
      delimiter: ';',
      relax_quotes: true,
      relax_column_count: true,
    }),
  },
  ...FOREIGN_SOURCES,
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
  convabuse: {
    unseen: true,
    judges: 'toxicity',
    read: fromFiles('convabuse', [
      ['ConvAbuseEMNLPtrain.csv', 'dev', labels.convabuse],
      ['ConvAbuseEMNLPvalid.csv', 'dev', labels.convabuse],
      ['ConvAbuseEMNLPtest.csv', 'test', labels.convabuse],
    ]),
  },
};
