// The corpus's sources in other languages than English, and what their rows teach.
import { hashOf } from '../../../datasets/public/ratings.js';
import { fromFiles, type Reader, type Source, type SourceFile } from './files.js';
import { byText, type Part, partOf } from './hash.js';
import type { Labeller } from './labels.js';
import { CIVIL, type SourceText } from './types.js';

/** These raters pass some rudeness, so their "harmless" is a soft target and says nothing of single words. */
const PASSED = { toxicity: 0.07, insult: 0.05, profanity: 0.03, threat: 0, identityAttack: 0.02 };

const judged = (language: string, text: string, abuse: SourceText['attributes'] | false): SourceText => ({
  text,
  language,
  attributes: abuse || PASSED,
  positive: Boolean(abuse),
});

const GERMAN_KINDS: Record<string, SourceText['attributes']> = {
  ABUSE: { toxicity: 0.85 },
  INSULT: { toxicity: 0.85, insult: 0.85, threat: 0 },
  PROFANITY: { toxicity: 0.65, insult: 0.2, profanity: 0.85, threat: 0, identityAttack: 0 },
};
const germeval: Labeller = ({ text, kind }) => judged('de', text, GERMAN_KINDS[kind] ?? false);

/** What is not hateful may still be rude. */
const gahd: Labeller = ({ text, label }) => ({
  ...judged('de', text, label === '1' && { toxicity: 0.9, identityAttack: 0.95 }),
  ...(label === '0' && { attributes: { toxicity: 0.15, identityAttack: 0 } }),
});

/** Each column holds the votes of three raters, who seldom agree, so even one vote says much. */
const toldBr: Labeller = (row) => {
  const share = (...columns: string[]): number =>
    [0, 0.55, 0.85, 0.95][
      Math.min(
        3,
        columns.reduce((sum, column) => sum + Number(row[column]), 0),
      )
    ];
  const hate = ['homophobia', 'racism', 'misogyny', 'xenophobia'];
  const toxicity = share('insult', 'obscene', ...hate);
  // The tweets were found by their swear words, and raters passed much friendly swearing.
  const attributes = { toxicity: toxicity || 0.15, insult: share('insult'), identityAttack: share(...hate) };
  const swearing = share('obscene') > 0 && { profanity: 0.85 };
  return { text: row.text, language: 'pt', attributes: { ...attributes, ...swearing }, positive: toxicity > 0 };
};

/** The tweets were found by slurs, and the labels are noisy. Those that raters split on are left out. */
const mlma =
  (language: string): Labeller =>
  ({ tweet: text, sentiment }) => {
    if (sentiment === 'normal') return { text, language, attributes: { toxicity: 0.3 }, positive: false };
    return /normal|fearful/.test(sentiment) ? [] : judged(language, text, { toxicity: 0.8 });
  };

/** Its offence is nearly all about race, gender and region. */
const cold: Labeller = ({ TEXT: text, label }) =>
  judged('zh', text, label === '1' && { toxicity: 0.85, identityAttack: 0.75 });

const beep: Labeller = ({ comments: text, hate, bias }) => {
  const [toxicity, identityAttack] = hate === 'hate' ? [0.9, 0.75] : [0.7, 0.45];
  return judged('ko', text, hate !== 'none' && { toxicity, identityAttack: bias === 'none' ? 0.05 : identityAttack });
};

const TATOEBA =
  'ara:ar cmn:zh deu:de fra:fr hin:hi ind:id ita:it jpn:ja kor:ko nld:nl pol:pl por:pt rus:ru spa:es tur:tr ukr:uk';

const tatoebaFiles = TATOEBA.split(' ').map((codes): SourceFile => {
  const [code, language] = codes.split(':');
  return [`tatoeba.${code}-eng.${code}`, byText, ({ text }) => ({ text, language, ...CIVIL })];
});

/** For a source that is never trained on. */
const halves =
  (column: string) =>
  (row: Record<string, string>): Part =>
    hashOf(row[column]) % 2 ? 'dev' : 'test';

/** The file has 400 rows of each of these, in order, and no column that says so. */
const DETOX_LANGUAGES = 'am ar de en es hi ru uk zh'.split(' ');

const readRewrites: Reader = (...given) => {
  let row = 0;
  const language = (): string => DETOX_LANGUAGES[Math.floor((row - 1) / 400)];
  const label: Labeller = (cells) => [
    judged(language(), cells.toxic_sentence, { toxicity: 1 }),
    judged(language(), cells.neutral_sentence, false),
  ];
  const part = (cells: Record<string, string>): Part => {
    row++;
    return halves('toxic_sentence')(cells);
  };
  return fromFiles('paradetox-multilingual', [['1_detox_dataset.csv', part, label]])(...given);
};

const xhateFiles = ['de', 'ru', 'tr'].flatMap((language) =>
  ['Gao', 'Trac', 'Wul'].map(
    (site): SourceFile => [
      `XHate999-${language.toUpperCase()}-${site}.txt`,
      halves('translation'),
      ({ translation, label }) => judged(language, translation, label === '1' && { toxicity: 1 }),
    ],
  ),
);

export const FOREIGN_SOURCES: Record<string, Source> = {
  germeval2018: {
    judges: 'toxicity',
    read: fromFiles(
      'germeval2018',
      [
        ['germeval2018.training.txt', ({ text }) => (partOf(text) === 'dev' ? 'dev' : 'train'), germeval],
        ['germeval2018.test.txt', 'test', germeval],
      ],
      { columns: ['text', 'label', 'kind'], quote: false },
    ),
  },
  gahd: { judges: 'identityAttack', read: fromFiles('gahd', [['gahd.csv', ({ split }) => split as Part, gahd]]) },
  'told-br': { judges: 'toxicity', read: fromFiles('told-br', [['ToLD-BR.csv', byText, toldBr]]) },
  mlma: {
    judges: 'toxicity',
    read: fromFiles(
      'mlma',
      ['fr', 'ar'].map((language) => [
        `hate_speech_mlma.zip:hate_speech_mlma/${language}_dataset.csv`,
        ({ tweet }) => partOf(tweet),
        mlma(language),
      ]),
    ),
  },
  // The authors' training file is not used. Their dev file stands in for it.
  cold: {
    judges: 'toxicity',
    read: fromFiles('cold', [
      ['dev.csv', ({ TEXT }) => (partOf(TEXT) === 'dev' ? 'dev' : 'train'), cold],
      ['test.csv', 'test', cold],
    ]),
  },
  beep: {
    judges: 'toxicity',
    read: fromFiles('beep', [
      ['train.tsv', ({ comments }) => (partOf(comments) === 'dev' ? 'dev' : 'train'), beep],
      ['dev.tsv', 'test', beep],
    ]),
  },
  tatoeba: { judges: 'toxicity', read: fromFiles('tatoeba', tatoebaFiles, { columns: ['text'], quote: false }) },
  'paradetox-multilingual': { judges: 'toxicity', unseen: true, read: readRewrites },
  'textdetox-toxic': {
    judges: 'toxicity',
    unseen: true,
    read: fromFiles('textdetox-toxic', [
      ['dev_inputs.tsv', halves('toxic_sentence'), (row) => judged(row.lang, row.toxic_sentence, { toxicity: 1 })],
    ]),
  },
  xhate: {
    judges: 'toxicity',
    unseen: true,
    read: fromFiles('xhate', xhateFiles, { record_delimiter: ['\r\n', '\n', '\r'], relax_quotes: true }),
  },
  'unseen-languages': {
    judges: 'toxicity',
    unseen: true,
    read: fromFiles('unseen-languages', [
      ['bas19_es.csv', halves('text'), ({ text, HS }) => judged('es', text, HS === '1' && { toxicity: 1 })],
      ['has21_hi.csv', halves('text'), ({ text, task_1 }) => judged('hi', text, task_1 === 'HOF' && { toxicity: 1 })],
    ]),
  },
};
