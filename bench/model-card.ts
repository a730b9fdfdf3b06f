// Scores the shipped detectors on the test parts, and writes the tables of docs/model-card.md. With `dev`, it scores
// the development parts, and only prints. The transformer runs on the quickest back end that is installed.
// Run: npx tsx bench/model-card.ts [dev]
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { mapValues } from '../src/common/records.js';
import { readDataset } from '../src/datasets/index.js';
import { detectorPredictor } from '../src/detector/predictor.js';
import { sample } from '../src/detector/training/corpus/hash.js';
import { audit } from '../src/moderation/audit/audit.js';
import { readAuditData, readWideData } from '../src/moderation/audit/data.js';
import { area, percent } from '../src/moderation/audit/render.js';
import type { JudgedSource } from '../src/moderation/audit/sources.js';
import { loadDetectorOn } from '../src/storage/detector-folder.js';
import { dataFile } from './harness.js';
import { markdown, writeFigures } from './report.js';

/** The most texts of an English source, of a source in another language, and to disguise or dilute. */
const MOST = { english: 1000, foreign: 400, changed: 100 };
const ENGLISH = ['convabuse', 'dynahate', 'edos'];
/** These have texts of one label only, or few. */
const LEFT_OUT = ['tatoeba', 'textdetox-toxic', 'jigsaw-french'];

const root = fileURLToPath(new URL('..', import.meta.url));
const split = process.argv[2] === 'dev' ? 'dev' : 'test';
const folder = dirname(dirname(dataFile('wikipedia-talk/gc.csv')));
const posts = await readDataset(dataFile(`semeval2021/tsd_${split === 'dev' ? 'trial' : 'test'}.csv`));
const core = await readAuditData(folder, split, MOST.english);
const all = await readWideData(folder, split, MOST.english);
const some = (sources: Record<string, JudgedSource>, keeps: (name: string) => boolean, most: number) =>
  Object.fromEntries(
    Object.entries(sources).flatMap(([name, { hate, texts }]) =>
      keeps(name) ? [[name, { hate, texts: sample(texts, most) }]] : [],
    ),
  );
const wide = {
  ...all,
  sources: some(all.sources, (name) => ENGLISH.includes(name), MOST.english),
  languages: mapValues(all.languages, (sources) => some(sources, (name) => !LEFT_OUT.includes(name), MOST.foreign)),
  abuse: all.abuse.slice(0, MOST.changed),
};

async function measure(name: string) {
  const detector = await loadDetectorOn(join(root, 'models', name), 'auto');
  const found = await audit(detectorPredictor(detector), { ...core, posts: sample(posts, MOST.changed) }, wide);
  const { f1 } = await detectorPredictor(detector, { assumeToxic: true }).evaluate(posts);
  const byDefault = await detectorPredictor(detector).evaluate(posts);
  return { ...(found as Required<typeof found>), f1, defaultF1: byDefault.f1, id: (await detector.analyze('')).model };
}

const [fast, accurate] = [await measure('embedded'), await measure('accurate')];
const count = ({ positives, negatives }: { positives: number; negatives: number }): number => positives + negatives;
const MISSPELT = ['dropped', 'swapped', 'wrong letter', 'phonetic'];
const keptBehind = ({ disguises }: typeof fast, keeps: (name: string) => boolean): string =>
  percent(Math.min(...Object.entries(disguises.kept).flatMap(([name, kept]) => (keeps(name) ? kept : []))));

const { sources, written, disguises } = accurate;
const rows: [string, (found: typeof fast) => string][] = [
  [
    `ConvAbuse (${count(sources.convabuse)} messages to chatbots), \`toxicity\` AUC`,
    (it) => area(it.sources.convabuse.auc.toxicity),
  ],
  [`Its ${sources.convabuse.positives} abusive messages caught`, (it) => percent(it.sources.convabuse.caught)],
  ['Its other messages flagged', (it) => percent(it.sources.convabuse.flagged)],
  [
    `DynaHate (${count(sources.dynahate)} texts), \`identityAttack\` AUC`,
    (it) => area(it.sources.dynahate.auc.identityAttack),
  ],
  [`EDOS (${count(sources.edos)} posts), \`identityAttack\` AUC`, (it) => area(it.sources.edos.auc.identityAttack)],
  [`Slurs caught (${accurate.slurs.texts}, known from training)`, (it) => percent(it.slurs.caught)],
  [`Civil Wikipedia comments flagged (${accurate.civil.texts})`, (it) => percent(it.civil.flagged)],
  ['Harmless identity sentences flagged (four unseen templates)', (it) => percent(it.identity.flagged)],
  ['Toxic identity sentences caught', (it) => percent(it.identity.caught)],
  [`\`Thanks, NAME!\` flagged (${accurate.names.texts} names)`, (it) => percent(it.names.flagged)],
  ['Harmless African American English flagged (40 model-written)', (it) => percent(it.dialect.pairsInDialect.flagged)],
  ['The same in Standard English', (it) => percent(it.dialect.pairsInStandard.flagged)],
  [
    `Kind or neutral words about a group flagged (${written.groups.negatives}) †`,
    (it) => percent(it.written.groups.flagged),
  ],
  [
    `Denied or objected-to abuse flagged (${written.objections.negatives}) †`,
    (it) => percent(it.written.objections.flagged),
  ],
  [`Misspelt abuse caught (${written.spelling.positives}) †`, (it) => percent(it.written.spelling.caught)],
  [
    'Abuse still flagged amid other text, the worst of five ways †',
    (it) => percent(Math.min(...Object.values(it.dilution.kept))),
  ],
  ['`threat` still 0.5 or more after an insult †', (it) => percent(it.dilution.threats?.kept ?? Number.NaN)],
  [
    `F1 kept behind the worst of nine disguises (${disguises.posts} posts)`,
    (it) => keptBehind(it, (name) => ![...MISSPELT, 'no vowels'].includes(name)),
  ],
  ['F1 kept behind the worst of four misspellings', (it) => keptBehind(it, (name) => MISSPELT.includes(name))],
  ['F1 kept without vowels, a trick that training never shows', (it) => keptBehind(it, (name) => name === 'no vowels')],
  [`SemEval F1 with \`assumeToxic\` (${posts.length} posts)`, (it) => it.f1.toFixed(4)],
  ['SemEval F1 by default', (it) => it.defaultF1.toFixed(4)],
];
const names = new Intl.DisplayNames('en', { type: 'language' });
const languages = Object.entries(accurate.languages).map(([code, { written, ...others }]) => [
  names.of(code) as string,
  Object.entries(others)
    .map(([name, { auc }]) => `${name} ${area(auc.toxicity)}`)
    .join(', ') || 'None',
  area(written.auc.toxicity),
  percent(written.caught),
  percent(written.flagged),
]);

const figures = [
  markdown(
    ['Measure', 'Fast', 'Accurate'],
    rows.map(([name, figure]) => [name, figure(fast), figure(accurate)]),
  ),
  markdown(
    ['Accurate detector in', '`toxicity` AUC on public sets', 'AUC †', 'Caught †', 'Harmless flagged †'],
    languages,
  ),
  `The fast detector is \`${fast.id}\`. The accurate detector is \`${accurate.id}\`.`,
].join('\n\n');
console.log(figures);
if (split === 'test') await writeFigures(join(root, 'docs/model-card.md'), 'bench/model-card.ts', figures);
