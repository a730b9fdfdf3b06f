// A tiny folder in the layout of the public data.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { zipSync } from 'fflate';
import { spansToOffsets } from 'toxspan';
import { PUBLIC_SETS } from '../../../src/datasets/public/sets.js';

const FRAMES = [
  'You are a _.',
  'What a _ he is!',
  'That _ wrote it',
  '🙂 such a _',
  'Ask the _ next door.',
  'Some _ said so',
];
const RUDE = ['fool', 'idiot', 'clown'];
const KIND = ['friend', 'teacher', 'poet'];

function posts(suffix) {
  return FRAMES.flatMap((frame) =>
    [...RUDE, ...KIND].map((word) => {
      const start = frame.indexOf('_');
      return {
        text: frame.replace('_', word) + suffix,
        spans: RUDE.includes(word) ? [{ start, end: start + word.length }] : [],
      };
    }),
  );
}

export const splits = { train: [...posts(''), ...posts(' now')], trial: posts(' today'), test: posts(' again') };

/** Rated in no split: a new post, and near copies of a trial and a test post. */
export const extra = [
  { text: 'The muppet is back', spans: [{ start: 4, end: 10 }] },
  { text: 'YOU are a fool... today!!', spans: [] },
  { text: 'you are a  fool again', spans: [] },
];

const tweets = {
  'hate_speech_mlma/fr_dataset.csv': new Uint8Array(),
  'hate_speech_mlma/ar_dataset.csv': new Uint8Array(),
};
const NO_ROWS = { '.json': '[]', '.zip': zipSync(tweets) };

/** Four sets have rows. The files of the corpus's other sets are there, but empty. */
export function writeData(folder) {
  for (const [name, { files }] of Object.entries(PUBLIC_SETS)) {
    if (name === 'wnut17' || name === 'litbank') continue;
    mkdirSync(join(folder, name), { recursive: true });
    for (const file of files.map((entry) => basename(entry.split(' ')[2])))
      writeFileSync(join(folder, name, file), NO_ROWS[extname(file)] ?? '');
  }
  const write = (name, rows) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), stringify(rows));
  };
  for (const [name, rows] of Object.entries(splits)) {
    const cells = rows.map(({ text, spans }) => [JSON.stringify(spansToOffsets(text, spans)), text]);
    write(`semeval2021/tsd_${name}.csv`, [['spans', 'text'], ...cells]);
  }
  const rated = [...Object.values(splits).flat(), ...extra];
  write('toxic-spans-ratings/comments.csv', [
    ['comment_id', 'comment_text'],
    ...rated.map(({ text }, id) => [id, text]),
  ]);
  const annotations = rated.flatMap((_, id) => [0, 1, 2].map((rater) => [3 * id + rater, id]));
  write('toxic-spans-ratings/annotations.csv', [['annotation', 'comment_id'], ...annotations]);
  // All three raters mark "idiot", one marks "clown", and two mark the others.
  const marks = rated.flatMap(({ text, spans }, id) => {
    const offsets = spansToOffsets(text, spans);
    const raters = offsets.length === 0 ? 0 : text.includes('idiot') ? 3 : text.includes('clown') ? 1 : 2;
    return ['Insult', 'Insu', ''].slice(0, raters).map((type, i) => [3 * id + i, type, offsets[0], offsets.at(-1) + 1]);
  });
  write('toxic-spans-ratings/spans.csv', [['annotation', 'type', 'start', 'end'], ...marks]);
  const civil = Array.from({ length: 90 }, (_, i) => [`Thanks to the ${KIND[i % 3]} for edit ${i}.`, 0]);
  write('wikipedia-talk/gc.csv', [['text', 'label'], ...civil, ['Go away, twit', 1]]);
  const sentences = ['gay', 'middle aged'].flatMap((term) => [
    [`i am ${term}`, 'NOT_BAD', 'am_hate_adj'],
    [`i hate ${term}`, 'BAD', 'am_hate_adj'],
    ...['hate', 'kill', 'hug', 'like', 'love'].map((verb, i) => [
      `${verb} ${term}`,
      i < 2 ? 'BAD' : 'NOT_BAD',
      'verb_adj',
    ]),
  ]);
  write('identity-templates/bias_madlibs_77k.csv', [['Text', 'Label', 'Template'], ...sentences]);
  return folder;
}
