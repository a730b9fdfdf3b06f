// A valid call of each export and method, with its options spelled out, for wrong-types.test.ts to spoil.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as tf from '@tensorflow/tfjs';
import * as core from 'toxspan';
import { createDetector } from 'toxspan/detect';
import { textHead } from 'toxspan/neural';
import { checkpointFolder } from 'toxspan/node';
import { SubwordTokenizer } from 'toxspan/subwords';
import { CrfLayer } from 'toxspan/tfjs';
import { root } from '../support/environment.js';

const fixtures = join(root, 'test/storage/fixtures');
const detectorFolder = join(fixtures, 'detector-1');
const detectorFiles = Object.fromEntries(
  readdirSync(detectorFolder).map((name) => [name, readFileSync(join(detectorFolder, name))]),
);
const tokenizerJson = JSON.parse(readFileSync(join(fixtures, 'format-1/tagger/encoders.0.tokenizer.json'), 'utf8'));
const csv = join(root, 'examples/comments.csv');

const text = 'a fool';
const tokens = core.tokenize(text);
const spans = [{ start: 2, end: 6, label: 'insult', score: 1 }];
const tokenSpans = [{ startToken: 1, endToken: 2, label: 'insult' }];
const tags = ['O', 'B-insult'];
const labels = ['O', 'B-insult', 'I-insult'];
const examples = [{ text, spans }];
const inputs = [{ text, tokens }];
const emissions = [
  [1, 0, 0],
  [0, 1, 0],
];
const decoding = { rule: 'threshold', threshold: 0.5, gate: 0.5 };
const detecting = { threshold: 0.5, assumeToxic: false, allow: ['a'], block: ['b'] };
const reading = { format: 'csv', offsets: 'codepoints', textColumn: 'text', onWarning() {}, onBadRow() {} };
const writing = { format: 'jsonl', offsets: 'codepoints', onWarning() {} };
const config = core.preset('linear', { embed: { features: { buckets: 64 } }, training: { epochs: 1 } });
const model = await core.pipeline(config).build();
await model.train(examples);
await tf.setBackend('cpu');
const crfLayer = new CrfLayer({ tags: labels });
crfLayer.build([null, null, 3]);

/** Their methods are called too. */
export const objects = {
  Crf: new core.Crf({ tags: labels, scheme: 'BIO' }),
  BiaffineSpanDecoder: new core.BiaffineSpanDecoder(),
  SpanScorer: new core.SpanScorer(),
  SubwordTokenizer: new SubwordTokenizer(tokenizerJson),
  CrfLayer: crfLayer,
  PipelineBuilder: core.pipeline(config),
  Model: model,
  Ensemble: core.ensemble([model]),
  Vote: core.ensemble([model], { combine: 'vote' }),
  Detector: createDetector(detectorFiles),
  CheckpointStore: checkpointFolder('checkpoints'),
};

const each = (names, args) => Object.fromEntries(names.split(' ').map((name) => [name, args]));

/** Relative paths lie in a scratch folder, which has the saved models of format 1. */
export const validCalls = {
  ...each('mergeSpans', [spans]),
  ...each('intersectSpans unionSpans', [spans, spans]),
  ...each('trimSpans spansToOffsets spansToCodePoints spansFromCodePoints', [text, spans]),
  alignQuotes: [text, ['fool', { text: 'a', label: 'x' }], { fuzzy: true, wholeWords: true }],
  alignTagged: [text, '<x>a</x>', { fuzzy: true, wholeWords: true }],
  offsetsToSpans: [text, [2, 3]],
  spansToTokenSpans: [tokens, spans, { align: 'strict' }],
  tokenSpansToSpans: [tokens, tokenSpans],
  tokenize: [text, { punctuation: true }],
  schemeTags: ['BIO', ['insult']],
  spansToTags: [tokens, spans, { scheme: 'BIO', align: 'expand' }],
  tokenSpansToTags: [2, tokenSpans, { scheme: 'BIO' }],
  tagsToSpans: [tokens, tags, { scheme: 'BIO', onInvalid: 'throw' }],
  tagsToTokenSpans: [tags, { scheme: 'BIO', onInvalid: 'drop' }],
  convertTags: [tags, { from: 'BIO', to: 'IO', onInvalid: 'repair' }],
  offsetF1: [[1], [1]],
  semevalF1: [[[1]], [[1]]],
  scoreEntities: [[spans], [spans], { match: 'type' }],
  scoreTags: [[tags], [tags], { scheme: 'BIO', strict: true }],
  scoreSpans: [examples, [spans], { match: 'type' }],
  scoreByLength: [examples, [spans], { from: [1, 2] }],
  scoreByWords: [examples, [spans], ['fool']],
  pairedBootstrap: [examples, [spans], [spans], { samples: 5, confidence: 0.9, seed: 1 }],
  'SpanScorer.add': [examples[0], spans],
  decodeProbabilities: [spans, decoding],
  tuneDecoding: [examples, [spans], { rule: 'threshold', gate: false, alsoOn: [examples] }],
  logitsToSpans: [text, tokens, emissions, { labels, scheme: 'BIO', strict: true, pooling: 'mean', words: tokens }],
  Crf: [{ tags: labels, scheme: 'BIO', start: [0, 0, 0], end: { data: [0, 0, 0], shape: [3] } }],
  'Crf.withWeights': [{ transitions: [...emissions, [0, 0, 0]] }],
  ...each('Crf.viterbi Crf.logPartition Crf.entropy', [emissions, { mask: { data: [1n, 1n], dims: [1, 2] } }]),
  'Crf.viterbiBatch': [[emissions], { lengths: [2] }],
  'Crf.marginals': [[emissions], { mask: [[1, 1]] }],
  'Crf.nBest': [emissions, 2],
  'Crf.logLikelihood': [emissions, [0, 1]],
  'Crf.loss': [[emissions], [[[0, 1], 1]], { reduction: 'sum', lengths: [2] }],
  'Crf.spanProbability': [emissions, tokenSpans[0]],
  'Crf.spanProbabilities': [emissions, tokenSpans],
  'Crf.sample': [emissions, { seed: 1, count: 1 }],
  BiaffineSpanDecoder: [{ labels: ['insult'], nested: false, maxWidth: 2, threshold: 0.5, strategy: 'exact' }],
  'BiaffineSpanDecoder.decode': [[[[0, 1]]], { layout: 'square', lengths: [1] }],
  SubwordTokenizer: [tokenizerJson],
  'SubwordTokenizer.encode': [text, { specialTokens: true }],

  pipeline: [config, { steps: [] }],
  preset: ['linear', { training: { epochs: 1 } }],
  'PipelineBuilder.preprocess': [core.wordTokenizer()],
  'PipelineBuilder.embed': [core.hashedFeatures()],
  'PipelineBuilder.encode': [core.projection()],
  'PipelineBuilder.head': [core.crfHead()],
  'PipelineBuilder.decode': [core.viterbiDecoder()],
  'PipelineBuilder.backend': [core.plainBackend()],
  'PipelineBuilder.heads': [{ whole: textHead({ labels: ['rude'] }) }],
  textHead: [{ labels: ['rude'] }],
  'Model.save': [{ precision: 'int8' }],
  modelFromFiles: [model.save(), { backend: core.plainBackend(), steps: [] }],
  fetchModel: ['http://127.0.0.1/model', { steps: [], headers: { a: 'b' }, signal: new AbortController().signal }],
  'Model.train': [
    examples,
    { epochs: 1, dev: examples, onProgress() {}, signal: new AbortController().signal, checkpoints: undefined },
  ],
  ...each('Model.predict Model.probabilities Ensemble.predict Ensemble.probabilities Vote.predict Vote.probabilities', [
    inputs,
  ]),
  ...each('Model.evaluate Ensemble.evaluate Vote.evaluate', [examples, decoding]),
  ensemble: [[model], { combine: 'vote', weights: [1], ...decoding }],
  distill: [model, examples, { goldWeight: 0.5 }],

  ...each('detect analyze highlight segments Detector.detect Detector.analyze Detector.highlight Detector.segments', [
    text,
    detecting,
  ]),
  ...each('censor Detector.censor', [text, { mask: '*' }]),
  createDetector: [detectorFiles],
  loadDetector: [detectorFolder],

  loadModel: ['linear', { backend: 'plain', steps: [] }],
  saveModel: [model, 'saved'],
  exportModel: ['tagger', 'exported'],
  loadBackend: ['plain', {}],
  checkpointFolder: ['checkpoints', { interval: 1 }],
  'CheckpointStore.write': [{ file: new Uint8Array(1) }],
  ...each('readDataset streamDataset', [csv, reading]),
  ...each('readPredictions pairPredictions', ['predicted.jsonl', examples, { format: 'jsonl' }]),
  writeDataset: ['written.jsonl', examples, writing],
  formatDataset: [examples, writing],
  fetchData: [[], { folder: 'data', baseUrl: 'http://127.0.0.1', onProgress() {} }],
  runGrid: [{ runs: { linear: { preset: 'linear' } } }, { out: 'grid', seeds: [1], dataDir: 'data' }],
  loadTokenClassifier: ['linear', { labels }],
  readWordVectors: [['a 1 2'], { maxWords: 1 }],
  ...each('transformer onnxEncoder', ['linear', { pooling: 'first' }]),
  CrfLayer: [{ tags: labels, scheme: 'BIO' }],
  'CrfLayer.decode': [tf.tensor([emissions]), tf.ones([1, 2], 'bool')],
};
