// The named grids, at the paper's scale and at a laptop's. docs/results.md has their figures.
import type { JsonObject } from '../../common/schema.js';
import type { PresetName } from '../../pipeline/presets.js';
import type { Grid, GridRun } from './grid.js';

export const GRID_NAMES = ['paper', 'beyond', 'choice', 'winners-vote'] as const;
export const SCALES = ['small', 'paper'] as const;

type Runs = Grid['runs'];

const MINILM = 'sentence-transformers/all-MiniLM-L6-v2';
const GLOVE = '.cache/glove-100d.txt';
/** From `train-detector --encoder`. */
const CORPUS_ENCODER = '.cache/corpus-encoder';

/** The paper's figures. Its Table 7 has three systems, and its Table 8 the best one. */
const PAPER = {
  'xlnet-io': { trial: 0.6945, test: 0.6922, byLength: [0.6546, 0.175, 0.0596], byWords: [0.6894, 0.1736] },
  'xlnet-bio': { trial: 0.6683, test: 0.6653 },
  'spanbert-io': { trial: 0.6744, test: 0.6777 },
  'spanbert-bio': { trial: 0.673, test: 0.6887, byLength: [0.6588, 0.1524, 0.092] },
  'roberta-io': { trial: 0.6967, test: 0.6647 },
  'roberta-bio': { trial: 0.6789, test: 0.6849 },
  'bert-io': { trial: 0.6814, test: 0.683 },
  'bert-bio': { trial: 0.6815, test: 0.6852 },
  'albert-io': { trial: 0.6702, test: 0.6621 },
  'albert-bio': { trial: 0.6431, test: 0.6679 },
  biaffine: { trial: 0.6627, test: 0.6731, byLength: [0.6486, 0.0514, 0] },
};

const inTable = (table: string, runs: Runs): Runs =>
  Object.fromEntries(Object.entries(runs).map(([name, run]) => [name, { table, ...run }]));

function ablations(baseline: string, { preset, encoder, config }: GridRun): Runs {
  const without = (test: number, changes: JsonObject): GridRun => ({
    preset,
    encoder,
    config: { ...config, ...changes },
    baseline,
    paper: { test },
  });
  const softmax = { step: 'softmax-head', scheme: 'IO', missCost: preset === 'tagger' ? 1 : 0 };
  return inTable('Table 6: ablations', {
    [`${baseline}-no-lstm`]: without(0.6912, { encode: { lstm: null, dropoutAfter: null } }),
    [`${baseline}-no-crf`]: without(0.685, { head: softmax }),
    [`${baseline}-no-preprocessing`]: without(0.6759, {
      tokenizer: { whitespace: false, punctuation: false, contractions: false },
    }),
  });
}

const TABLE_5 = 'Table 5: encoders and schemes';

const paperLarge: Runs = {
  ...inTable(
    TABLE_5,
    Object.fromEntries(
      Object.entries(PAPER).map(([name, paper]) => [
        name === 'biaffine' ? 'bert-biaffine' : name,
        { preset: `paper-${name}` as PresetName, paper, analyze: 'byLength' in paper },
      ]),
    ),
  ),
  ...ablations('xlnet-io', { preset: 'paper-xlnet-io' }),
};

const minilm: GridRun = { preset: 'tagger', encoder: MINILM, config: { training: { epochs: 1 } } };

/** A base model's top four layers, for one epoch of 497 steps, is nearly an hour's work for one core. */
const base = (encoder: string): GridRun => ({
  preset: 'tagger',
  encoder,
  config: { embed: { transformer: { tune: 4 } }, training: { epochs: 1, groupRates: { transformer: 1e-4 } } },
});

const inBio = (run: GridRun): GridRun => ({ ...run, config: { ...run.config, head: { scheme: 'BIO' } } });

const paperSmall: Runs = {
  ...inTable(TABLE_5, {
    'minilm-io': { ...minilm, paper: PAPER['xlnet-io'], analyze: true },
    'minilm-bio': {
      ...inBio(minilm),
      baseline: 'minilm-io',
      paper: { ...PAPER['xlnet-bio'], byLength: PAPER['spanbert-bio'].byLength },
      analyze: true,
    },
    'minilm-biaffine': {
      preset: 'biaffine',
      encoder: MINILM,
      config: { training: { epochs: 2 } },
      baseline: 'minilm-io',
      paper: PAPER.biaffine,
      analyze: true,
    },
    'bert-base-io': { ...base('google-bert/bert-base-cased'), baseline: 'minilm-io', paper: PAPER['bert-io'] },
    'roberta-base-io': { ...base('FacebookAI/roberta-base'), baseline: 'minilm-io', paper: PAPER['roberta-io'] },
    'roberta-base-bio': {
      ...inBio(base('FacebookAI/roberta-base')),
      baseline: 'roberta-base-io',
      paper: PAPER['roberta-bio'],
    },
    'bert-base-bio': {
      ...inBio(base('google-bert/bert-base-cased')),
      baseline: 'bert-base-io',
      paper: PAPER['bert-bio'],
    },
    // ALBERT's layers share their weights, so all are tuned.
    'albert-base-io': { ...minilm, encoder: 'albert/albert-base-v2', baseline: 'minilm-io', paper: PAPER['albert-io'] },
  }),
  ...ablations('minilm-io', minilm),
};

/** Shares are probabilities already, so they need no margin against misses. */
const SOFT = { head: { missCost: 0 } };

/** Of the paper's runs, those that ensembles take. The same run is done once, whichever grid asks for it. */
function shared(runs: Runs, ...names: string[]): Runs {
  const recipe = ({ preset, encoder, vectors, config }: GridRun): GridRun => ({ preset, encoder, vectors, config });
  return Object.fromEntries(names.map((name) => [name, recipe(runs[name])]));
}

const GATED = { gate: true };
const GATED_F1 = { rule: 'expected-f1', gate: true } as const;

/** The same steps at either scale: on a tagger, other systems to combine it with, and that tagger on the raters' shares. */
function beyond(singles: Runs, tagger: string, [raters, ratersRun]: [string, GridRun]): Runs {
  const presets: Runs = {
    linear: { preset: 'linear' },
    biaffine: { preset: 'biaffine', vectors: GLOVE },
    'bilstm-crf': { preset: 'bilstm-crf', vectors: GLOVE },
  };
  const members = ['biaffine', 'bilstm-crf', ...Object.keys(singles)];
  // The tagger on the raters' shares has as much say as the others together.
  const all = { members: [...members, raters], weights: [...members.map(() => 1), members.length] };
  const extra = { protocol: 'extra-data' } as const;
  const student = { preset: 'linear', config: SOFT, tune: GATED, baseline: 'linear-strict', ...extra } as const;
  return {
    ...inTable('Single models', { ...presets, ...singles }),
    ...inTable('Decoding and ensembles', {
      threshold: { members: [tagger], tune: {}, baseline: tagger },
      'expected-f1': { members: [tagger], tune: { rule: 'expected-f1' }, baseline: tagger },
      'vote-half': { members, combine: 'vote', baseline: tagger },
      'average-half': { members, baseline: tagger },
      vote: { members, combine: 'vote', tune: {}, baseline: tagger },
      average: { members, tune: {}, baseline: tagger },
    }),
    ...inTable('Strict trial and every rater', {
      strict: { members: [tagger], tune: GATED, baseline: tagger, ...extra },
      [raters]: { ...ratersRun, baseline: tagger, ...extra },
      'raters-threshold': { members: [raters], tune: GATED, baseline: 'strict' },
      'raters-expected-f1': { members: [raters], tune: GATED_F1, baseline: 'strict' },
      'average-strict': { members, tune: GATED, baseline: 'average', ...extra },
      'all-threshold': { ...all, tune: GATED, baseline: 'raters-threshold' },
      'all-expected-f1': { ...all, tune: GATED_F1, baseline: 'raters-expected-f1' },
    }),
    ...inTable('Distilling', {
      'linear-strict': { members: ['linear'], tune: GATED, baseline: 'linear', ...extra },
      'linear-raters': student,
      'linear-student': { ...student, teacher: raters },
      'linear-student-wikipedia': { ...student, teacher: raters, unlabelled: 'wikipedia-talk' },
    }),
  };
}

const beyondSmall = beyond(
  { 'tagger-minilm': { preset: 'tagger', encoder: MINILM }, ...shared(paperSmall, 'roberta-base-io') },
  'tagger-minilm',
  ['minilm-raters', { ...minilm, config: { ...SOFT, training: { epochs: 1, groupRates: { transformer: 1e-4 } } } }],
);

const distilbert = base('distilbert/distilbert-base-uncased');
const bothRaters = ['minilm-raters', 'distilbert-raters'];

const secondEncoder = inTable('A second encoder on every rater', {
  'distilbert-raters': {
    ...distilbert,
    config: { ...distilbert.config, ...SOFT },
    baseline: 'minilm-raters',
    protocol: 'extra-data',
  },
  'distilbert-expected-f1': { members: ['distilbert-raters'], tune: GATED_F1, baseline: 'raters-expected-f1' },
  'both-expected-f1': { members: bothRaters, tune: GATED_F1, baseline: 'raters-expected-f1' },
  'six-expected-f1': {
    members: [...(beyondSmall.average.members ?? []), ...bothRaters],
    weights: [1, 1, 1, 1, 4, 4],
    tune: GATED_F1,
    baseline: 'all-expected-f1',
  },
});

const beyondLarge = beyond(shared(paperLarge, 'xlnet-io', 'roberta-bio', 'bert-biaffine'), 'xlnet-io', [
  'xlnet-raters',
  { preset: 'paper-xlnet-io' },
]);

const gated: GridRun = { ...minilm, gateHead: {} };
const onShares = (run: GridRun): GridRun => ({
  ...run,
  config: { ...run.config, ...SOFT, training: { epochs: 1, groupRates: { transformer: 1e-4 } } },
  gateHead: {},
  holdOut: true,
});
const EXPECTED_F1 = { rule: 'expected-f1' } as const;

/** A system's decodings: by a threshold, for the expected F1, and that behind the whole-text head's gate. */
const decodings = (name: string, members: string[], more: GridRun = {}): Runs => ({
  [`${name}-threshold`]: { members, tune: {}, ...more },
  [`${name}-f1`]: { members, tune: EXPECTED_F1, ...more },
  [`${name}-gate`]: { members, tune: GATED_F1, ...more },
});

/** The candidates for the headline, to compare with `--trial-only`. Only the chosen `pair-gate` and `four-gate` are for test. */
const choice: Runs = {
  ...inTable('Official protocol', {
    gated,
    glove: { preset: 'bilstm-crf', vectors: GLOVE },
    pair: { members: ['gated', 'glove'] },
    ...decodings('gated', ['gated']),
    ...decodings('pair', ['gated', 'glove']),
    ...decodings('three-gated', ['gated'], { seeds: 3 }),
  }),
  ...inTable('Every rater', {
    shares: onShares(minilm),
    'corpus-shares': onShares({ ...minilm, encoder: CORPUS_ENCODER }),
    ...decodings('shares', ['shares']),
    ...decodings('corpus', ['corpus-shares']),
    ...decodings('corpus-glove', ['corpus-shares', 'glove']),
    ...decodings('both', ['shares', 'corpus-shares']),
    ...decodings('four', ['gated', 'glove', 'shares', 'corpus-shares']),
  }),
};

const voters: Runs = {
  ...shared(paperSmall, 'albert-base-io', 'roberta-base-bio'),
  ...shared(beyondSmall, 'biaffine'),
};

/** The task's winner joined two taggers and a span model. Nothing is tuned: a character is toxic if two of them mark it. */
const winnersVote = inTable("The winner's vote", {
  ...voters,
  'winners-vote': { members: Object.keys(voters), combine: 'vote', paper: { test: PAPER['xlnet-io'].test } },
});

export function namedGrid(name: (typeof GRID_NAMES)[number], scale: (typeof SCALES)[number]): Grid {
  const grids = {
    paper: { small: paperSmall, paper: paperLarge },
    beyond: { small: { ...beyondSmall, ...secondEncoder }, paper: beyondLarge },
    choice: { small: choice, paper: choice },
    'winners-vote': { small: winnersVote, paper: winnersVote },
  };
  return { runs: grids[name][scale] };
}
