// For each export that takes options: a call, and for each option a value that changes the call's outcome.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as tf from '@tensorflow/tfjs';
import * as core from 'toxspan';
import * as neural from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { beforeEach } from 'vitest';
import { sha256 } from '../../src/common/sha256.js';
import { labelled, small } from '../pipeline/toy.js';
import { fixture } from '../steps/encoders/transformer/support.js';
import { objects, validCalls } from './valid-calls.js';

/** For a callback, which must be called. */
export const CALLED = Symbol('called');
/** For what needs a server, a native package or a large model, or shows only in speed. Its own tests hold it. */
export const ELSEWHERE = Symbol('elsewhere');
/** A value that shows only beside other options. */
export class Beside {
  constructor(
    readonly value,
    readonly others,
  ) {}
}
const beside = (value, others) => new Beside(value, others);
const all = (names, value) => Object.fromEntries(names.split(' ').map((name) => [name, value]));

const text = "a big fool's hat";
const tokens = core.tokenize(text);
const spans = [{ start: 3, end: 10, label: 'x' }];
const tags = ['O', 'B-x', 'I-x'];
const broken = ['O', 'I-x', 'O', 'O', 'B-x'];
const emissions = [
  [0, 1, 2],
  [0, 0, 3],
  [1, 2, 0],
];
const span = { startToken: 0, endToken: 2 };
const padding = { lengths: [2], mask: [1, 1, 0] };
const weights = { transitions: emissions, start: [1, 2, 3], end: [1, 2, 3] };
const none = [0, -9];
const matrix = [
  [[0, 2], none, [0, 4]],
  [none, none, [0, 3]],
  [none, none, none],
];
const words = [0.45, 0.01, 0.4].map((score, i) => ({ start: 2 * i, end: 2 * i + 1, score }));
const dev = [{ text: 'a b c', spans: [{ start: 0, end: 1, label: 'x' }] }];
const few = labelled.slice(0, 14);
const perfect = few.map((example) => example.spans);
const shorter = few.map((example, i) => example.spans.map((each) => ({ ...each, end: each.end - (i % 3) })));
const plain = await loadBackend('plain');

const config = core.preset('linear', small);
const linear = await core.pipeline(config).build();
await linear.train(few);
const decoding = { rule: beside('expected-f1', { gate: 0 }), threshold: 0.01, gate: 1 };
const tokenizing = { whitespace: false, punctuation: false, contractions: false };
const ODD = "a\tb can't, c";

/** What a pipeline learns in a few updates. A config alone would show any option, honoured or not. */
async function learned(builder, options, examples = few.slice(0, 4)) {
  const model = await builder.backend(plain).build();
  await model.train(examples, { epochs: 3, learningRate: 0.1, ...options });
  return sha256(model.save()['weights.safetensors']);
}
const embedded = () => core.pipeline().embed(neural.wordEmbeddings({ width: 8, minCount: 1 }));
const tagged = few.slice(0, 4).map(({ text, spans }) => ({
  text: text.replace('you', 'You').replace('are', 'you'),
  spans,
}));
const withColumn = tagged.map((row) => ({
  ...row,
  tokens: core.tokenize(row.text).map((token) => ({ ...token, attributes: { pos: 'N' } })),
}));
const embedding = {
  args: [],
  see: (step) => learned(core.pipeline().embed(step).encode(core.projection()).head(core.crfHead()), {}, withColumn),
};
const encoding = { args: [], see: (step) => learned(embedded().encode(step).head(core.crfHead())) };
const heading = { args: [], see: (step) => learned(embedded().head(step)) };
const tagScores = { emissions: [[1, 0.9, 0]], crf: objects.Crf };
const tagDecoding = { args: [], see: (step) => step.decode(tagScores, { text: 'a', tokens: core.tokenize('a') }) };
const bands = { scores: matrix.map((row, first) => [...row.slice(first), none, none].slice(0, 3)), labels: [] };
const fromBands = (step) => step.decode(bands, { text: 'a b c', tokens: core.tokenize('a b c') });

/** A layer's output in training, for ids or for vectors. */
function layer(input, base, each) {
  const see = (made) => {
    made.apply(input());
    // Weights that start at zero would hide the options.
    made.setWeights(made.getWeights().map((weight) => weight.add(0.1)));
    return [made.countParams(), made.apply(input(), { training: true }).arraySync()];
  };
  return { args: [], base: { seed: 1, ...base }, see, each };
}
const vectors = () => tf.range(1, 25).reshape([1, 6, 4]).sin();
const characters = () => tf.tensor([[[1, 2, 3, 2, 1]]], undefined, 'int32');

const FILES = {
  'rows.jsonl': '{"text": "🙂 a b", "other": "🙂 c d", "spans": [{"start": 2, "end": 3}], "more": []}\n',
  'words.vec': 'you 1 2\nfool 3 4\nidiot 5 6\nunseen 7 8\n',
};
beforeEach(() => {
  for (const [name, content] of Object.entries(FILES)) writeFileSync(name, content);
});
/** The formats' own options are held in test/datasets, on files of each format. */
const reading = {
  args: ['rows.jsonl'],
  base: { offsets: 'utf16' },
  each: {
    ...{ format: 'conll', textColumn: 'other', spansColumn: 'more', offsets: 'codepoints', onProgress: CALLED },
    ...all('featureColumns tagNames annotator onWarning onBadRow', ELSEWHERE),
  },
};
const predictions = {
  ...reading,
  args: ['rows.jsonl', [{ text: '🙂 a b' }]],
  each: { ...reading.each, skippedRows: ELSEWHERE },
};
const writing = {
  format: 'csv',
  scheme: beside('BILOU', { format: 'conll' }),
  offsets: 'codepoints',
  keepColumns: ELSEWHERE,
  onWarning: beside(CALLED, { format: 'semeval' }),
  onBadRow: ELSEWHERE,
};
const saving = { precision: 'int8' };
const wide = await embedded()
  .encode(core.projection({ width: 64 }))
  .head(core.crfHead())
  .build();
await wide.train(few, { epochs: 1 });
const renamed = { ...core.plainBackend(), name: 'mine' };
const mine = { 'hashed-features': (options) => ({ ...core.hashedFeatures(options), mine: true }) };
const loading = {
  see: ({ network }) => [network.backend.name, network.plan.embed[0].mine],
  each: { backend: renamed, steps: mine },
};

/** Each call trains a model of its own. */
const freshModel = {
  train: async (...args) => {
    const model = await core.pipeline(config).build();
    const { history } = await model.train(...args);
    return [sha256(model.save()['weights.safetensors']), history.map(({ seconds, ...record }) => record)];
  },
};
const training = {
  ...{ seed: 2, epochs: 1, maxSteps: 1, batchSize: 3, accumulate: 2, optimizer: 'sgd', learningRate: 1, clip: 0.01 },
  ...{ weightDecay: 0.5, schedule: { name: 'constant' }, groupRates: { 'crf-head': 1 }, dev: few, softTargets: true },
  bucket: true,
  discountPast: 5,
  patience: beside(1, { dev: few, learningRate: 0 }),
  onProgress: CALLED,
  ...all('metric signal checkpoints addLabels', ELSEWHERE),
};

const ofDetector = { args: ['a fool'], each: ELSEWHERE };

/**
 * `args` come before the options, and `base` has those that every call needs. `see` makes the outcome of a result, and
 * `on` is the object whose method is called.
 */
export const OPTIONS = {
  tokenize: { args: [ODD], each: tokenizing },
  spansToTokenSpans: { args: [tokens, spans], each: { align: 'contract' } },
  spansToTags: { args: [tokens, spans], base: { scheme: 'BIO' }, each: { scheme: 'IO', align: 'strict' } },
  tokenSpansToTags: { args: [2, [span]], base: { scheme: 'BIO' }, each: { scheme: 'IO' } },
  tagsToSpans: {
    args: [tokens, broken],
    base: { scheme: 'BIO' },
    each: { scheme: beside('IO', { onInvalid: 'drop' }), onInvalid: 'drop' },
  },
  tagsToTokenSpans: {
    args: [broken],
    base: { scheme: 'BIO' },
    each: { scheme: beside('IO', { onInvalid: 'drop' }), onInvalid: 'throw' },
  },
  convertTags: {
    args: [broken],
    base: { from: 'BIO', to: 'BIO' },
    each: { from: beside('IO', { onInvalid: 'drop' }), to: 'IO', onInvalid: 'drop' },
  },
  scoreTags: { args: [[broken], [broken]], base: { scheme: 'BIO' }, each: { scheme: 'IO', strict: true } },
  alignQuotes: { args: ['a foolish hat', ['folish', 'at']], each: { fuzzy: false, wholeWords: false } },
  alignTagged: { args: ['a foolish hat', '<x>folish</x>, <x>at</x>'], each: { fuzzy: false, wholeWords: false } },
  scoreEntities: { args: [perfect, shorter], each: { match: 'partial' } },
  scoreSpans: { args: [few, shorter], each: { match: 'partial' } },
  SpanScorer: {
    args: [],
    see: (scorer) => [scorer.add(few[1], shorter[1]), scorer.result()],
    each: { match: 'partial' },
  },
  scoreByLength: { args: [few, perfect], each: { from: [1] } },
  pairedBootstrap: {
    args: [few, perfect, shorter],
    base: { samples: 40 },
    each: { metric: 'f1', match: 'partial', samples: 7, confidence: 0.5, seed: 2 },
  },
  decodeProbabilities: { args: [words], each: { ...decoding, gate: 0.1 } },
  tuneDecoding: {
    args: [dev, [words]],
    each: {
      metric: 'f1',
      rule: 'expected-f1',
      gate: true,
      alsoOn: beside([[{ ...dev[0], spans: [] }]], { metric: 'f1' }),
    },
  },
  logitsToSpans: {
    args: ['ab c', [0, 1, 3].map((start) => ({ start, end: start + 1 })), emissions],
    base: { labels: tags },
    each: { labels: ['O', 'a', 'b'], scheme: 'IOB1', strict: true, pooling: 'last', words: [{ start: 0, end: 1 }] },
  },
  'SubwordTokenizer.encode': { args: [text], each: { specialTokens: false } },

  Crf: {
    args: [],
    base: { tags },
    see: (crf) => crf.marginals(emissions).data.join() + crf.tags,
    each: { tags: [...'abc'], scheme: 'BIO', ...weights },
  },
  'Crf.withWeights': { args: [], see: (crf) => crf.logPartition(emissions), each: weights },
  ...all('Crf.viterbi Crf.logPartition Crf.entropy Crf.marginals', { args: [emissions], each: padding }),
  'Crf.viterbiBatch': { args: [[emissions]], each: padding },
  'Crf.nBest': { args: [emissions, 2], each: padding },
  'Crf.logLikelihood': { args: [emissions, [1, 2, 0]], each: padding },
  'Crf.loss': { args: [emissions, [1, 2, 0]], each: { ...padding, reduction: 'tokenMean', weights: [2] } },
  'Crf.spanProbability': { args: [emissions, span], each: padding },
  'Crf.spanProbabilities': { args: [emissions, [span]], each: padding },
  'Crf.sample': { args: [emissions], base: { seed: 1, count: 9 }, each: { ...padding, seed: 2, count: 2 } },
  BiaffineSpanDecoder: {
    args: [],
    see: (decoder) => decoder.decode(matrix),
    each: { labels: ['x'], nested: true, maxWidth: 1, threshold: 0.99, strategy: 'exact' },
  },
  'BiaffineSpanDecoder.decode': {
    args: [matrix.map((row) => row.toReversed())],
    each: { layout: 'banded', lengths: 0, mask: [0, 1, 1] },
  },

  wordTokenizer: { args: [], see: (step) => step.tokenize(ODD), each: tokenizing },
  hashedFeatures: {
    ...embedding,
    base: { buckets: 64 },
    each: {
      ...{
        buckets: 32,
        columns: ['pos'],
        templates: ['text[3]'],
        gazetteers: { list: ['fool'] },
        dropout: 0.5,
        minGradient: 0.5,
      },
      features: () => ['own'],
      standard: beside(false, { columns: ['pos'] }),
      width: 4,
    },
  },
  wordEmbeddings: {
    ...embedding,
    each: {
      ...{ vectors: 'words.vec', width: 4, frozen: true, lowercase: false, minCount: 1 },
      maxWords: beside(1, { vectors: 'words.vec' }),
      normalize: beside(true, { vectors: 'words.vec' }),
    },
  },
  charLstm: { ...embedding, each: { hidden: 4, width: 4, minCount: 1 } },
  charCnn: { ...embedding, each: { width: 4, filters: 4, windows: [2], minCount: 1 } },
  ...all('transformer onnxEncoder loadTokenClassifier', { args: [fixture('bert')], each: ELSEWHERE }),
  dropout: { ...encoding, each: { rate: 0.5, word: 0.5, sequence: 0.5 } },
  projection: { ...encoding, each: { width: 4 } },
  biLstm: { ...encoding, base: { hidden: 4 }, each: { hidden: 8, layers: 2, dropout: beside(0.5, { layers: 2 }) } },
  ...all('crfHead softmaxHead', { ...heading, each: { scheme: 'IO', missCost: 2 } }),
  biaffineHead: {
    args: [],
    base: { hidden: 4 },
    see: async (step) => [await heading.see(step), fromBands(step.decoder)],
    each: { hidden: 8, dropout: 0.5, activation: 'relu', maxWidth: 1, nested: true },
  },
  textHead: {
    args: [],
    base: { labels: ['a'] },
    see: (step) =>
      learned(embedded().head(core.crfHead()).heads({ step }), {}, [{ ...few[0], targets: { step: { a: 1 } } }]),
    each: { labels: ['a', 'b'], weight: 9 },
  },
  viterbiDecoder: { ...tagDecoding, each: { nonEmpty: true } },
  thresholdDecoder: { ...tagDecoding, each: { threshold: 0.1, gate: 0.1 } },
  biaffineDecoder: { args: [], see: fromBands, each: { nested: true, threshold: 0.99, strategy: 'exact' } },
  readWordVectors: {
    args: [['You 1 2', 'fool 3 4']],
    each: {
      source: ELSEWHERE,
      maxWords: 1,
      keep: beside(new Set(['fool']), { maxWords: 0 }),
      lowercase: true,
      normalize: true,
    },
  },

  pipeline: {
    args: [config],
    see: (builder) => learned(builder),
    each: { steps: { 'crf-head': () => core.softmaxHead() } },
  },
  'Model.train': {
    on: freshModel,
    args: [few.map((row) => ({ ...row, spans: row.spans.map((each) => ({ ...each, score: 0.5 })) }))],
    each: training,
  },
  ...all('Model.predict Model.evaluate', { on: linear, args: [few], each: { ...decoding, nested: ELSEWHERE } }),
  ...all('Ensemble.predict Ensemble.evaluate Vote.predict Vote.evaluate', {
    on: core.ensemble([linear]),
    args: [few],
    each: decoding,
  }),
  'Model.save': { on: wide, args: [], see: (files) => files['weights.safetensors'].length, each: saving },
  modelFromFiles: { args: [linear.save()], ...loading },
  fetchModel: { args: validCalls.fetchModel.slice(0, 1), each: ELSEWHERE },
  ensemble: {
    args: [[linear, objects.Model]],
    see: (made) => made.predict(few),
    each: { ...decoding, combine: 'vote', weights: [1, 0] },
  },
  distill: { args: [linear, few], each: { goldWeight: 1 } },

  loadModel: { args: ['linear'], ...loading },
  saveModel: { args: [wide, 'saved'], see: () => readFileSync('saved/weights.safetensors').length, each: saving },
  loadBackend: { args: ['plain'], each: { threads: ELSEWHERE } },
  createDetectorPool: { args: [], each: ELSEWHERE },
  checkpointFolder: { args: ['checkpoints'], see: ({ interval }) => interval, each: { interval: 1 } },
  readDataset: reading,
  streamDataset: { ...reading, each: { ...reading.each, requireSpans: ELSEWHERE } },
  ...all('readPredictions pairPredictions', predictions),
  formatDataset: {
    args: [few.slice(0, 1).concat(labelled[21])],
    base: { format: 'jsonl', onWarning() {} },
    each: writing,
  },
  writeDataset: {
    args: ['out.jsonl', [labelled[21]]],
    base: { onWarning() {} },
    see: () => readFileSync('out.jsonl', 'utf8'),
    each: writing,
  },
  fetchData: { args: [[]], each: { folder: 'other', baseUrl: ELSEWHERE, onProgress: ELSEWHERE } },
  runGrid: {
    args: [{ data: { train: few, dev: few, test: few }, runs: all('a b', { preset: 'linear', config: small }) }],
    base: { out: 'grid' },
    see: (rows) => {
      rmSync('grid', { recursive: true, force: true });
      return rows.map(({ seconds, ...row }) => row);
    },
    each: {
      ...{ out: 'other', seeds: [2], only: ['a'], trialOnly: true, metric: 'f1', steps: mine, onProgress: CALLED },
      ...all('dataDir backend threads signal onWarning', ELSEWHERE),
    },
  },

  CrfLayer: { args: [], base: { tags }, see: (made) => ({ ...made.toCrf() }), each: { tags: ['O'], scheme: 'BIO' } },
  BiLstmLayer: layer(vectors, { hidden: 4 }, { seed: 2, hidden: 8, layers: 2, dropout: beside(0.5, { layers: 2 }) }),
  BiaffineLayer: layer(
    vectors,
    { classes: 2, hidden: 4 },
    { classes: 3, hidden: 8, dropout: 0.6, activation: 'relu', maxWidth: 2 },
  ),
  SequenceDropoutLayer: layer(vectors, {}, { word: 0.9, sequence: 0.9 }),
  WordEmbeddingsLayer: layer(
    () => characters().squeeze([0]),
    { vocabularySize: 4, width: 4 },
    { vocabularySize: 9, width: 2 },
  ),
  CharLstmLayer: layer(characters, { vocabularySize: 4 }, { vocabularySize: 9, hidden: 4, width: 4 }),
  CharCnnLayer: layer(characters, { vocabularySize: 4 }, { vocabularySize: 9, width: 4, filters: 4, windows: [2] }),

  ...all('detect analyze highlight segments censor', ofDetector),
  ...all(
    'Detector.detect Detector.analyze Detector.highlight Detector.segments Detector.censor Detector.judge',
    ofDetector,
  ),
};
