// The linear preset on WNUT-17 against python-crfsuite with the same features. Both sides' times include the features.
import { ok } from 'node:assert';
import { readDataset } from '../../src/datasets/index.js';
import { scoreSpans } from '../../src/metrics/index.js';
import { type Model, pipeline, preset } from '../../src/pipeline/index.js';
import type { Example, Span } from '../../src/spans/types.js';
import { spansToTags, tagsToSpans } from '../../src/tagging/index.js';
import { compare, dataFile } from '../harness.js';

/** crfsuite's two ways to train a CRF, each with the best of a few settings on the dev split. */
const PEERS = {
  'L-BFGS': { algorithm: 'lbfgs', settings: { c2: 0.01, max_iterations: 40 } },
  SGD: {
    algorithm: 'l2sgd',
    settings: { c2: 0.01, max_iterations: 5, 'calibration.max_trials': 2, 'calibration.candidates': 2 },
  },
};

/** The preset, and the quickest of a few settings that reach the peer's F1 on the dev split. */
const OURS = {
  'as it is': {},
  'set for speed': { embed: { features: { dropout: 0 } }, training: { epochs: 1, learningRate: 0.2 } },
};

const scheme = 'BIO';
const [train, dev, test] = await Promise.all(
  ['wnut17train.conll', 'emerging.dev.conll', 'emerging.test.annotated'].map((name) =>
    readDataset(dataFile(`wnut17/${name}`), { format: 'conll' }),
  ),
);
const wordsOf = (split: Example[]): string[][] => split.map(({ tokens = [] }) => tokens.map(({ text }) => text));
const training = {
  sentences: wordsOf(train),
  tags: train.map(({ tokens = [], spans }) => spansToTags(tokens, spans, { scheme })),
};

async function trained(overrides = {}): Promise<Model> {
  const model = await pipeline(preset('linear', overrides)).build();
  await model.train(train);
  return model;
}

/** Two training methods never tag alike, so the answers agree if ours is within a point of the peer's F1, or better. */
function compareF1(name: string, split: Example[], spans: Span[][], tags: string[][]): string {
  const read = split.map(({ tokens = [] }, index) => tagsToSpans(tokens, tags[index], { scheme }));
  const [ours, theirs] = [spans, read].map((predicted) => scoreSpans(split, predicted).entityF1);
  const note = `${name} F1 ${ours.toFixed(3)} against ${theirs.toFixed(3)}`;
  ok(ours >= theirs - 0.01, note);
  return note;
}

for (const [ours, theirs] of [
  ['as it is', 'L-BFGS'],
  ['as it is', 'SGD'],
  ['set for speed', 'SGD'],
] as const) {
  await compare({
    work: `Linear preset ${ours}, training on WNUT-17 to the peer's F1`,
    peer: `python-crfsuite, ${theirs}`,
    goal: 2,
    rounds: 3,
    ours: () => trained(OURS[ours]),
    theirs: { python: 'linear.train', input: { ...training, ...PEERS[theirs], splits: [wordsOf(dev)] } },
    agree: async (model, [tags]: string[][][]) => compareF1('dev', dev, await model.predict(dev), tags),
  });
}

const model = await trained();
await compare({
  work: "Linear preset, tagging WNUT-17's test split",
  peer: 'python-crfsuite',
  goal: 2,
  ours: () => model.predict(test),
  theirs: { python: 'linear.tag', input: { ...training, ...PEERS.SGD, texts: wordsOf(test) } },
  agree: (spans, tags: string[][]) => compareF1('test', test, spans, tags),
});
