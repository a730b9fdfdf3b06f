// Several heads on one encoder.
import {
  crfHead,
  hashedFeatures,
  modelFromFiles,
  pipeline,
  plainBackend,
  preset,
  projection,
  softmaxHead,
  textHead,
} from 'toxspan';
import { biaffineHead, neuralSteps } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { expect, test } from 'vitest';
import { labelled, memoryStore, small, unlabelled, withoutScores } from './toy.js';

const verdictOf = ({ spans: [span] }) => ({ insult: +(span?.label === 'insult'), oath: +(span?.label === 'oath') });
const build = (heads, backend = plainBackend()) =>
  pipeline()
    .embed(hashedFeatures({ buckets: 1024 }))
    .encode(projection({ width: 8 }))
    .head(crfHead())
    .heads(heads)
    .backend(backend)
    .build();
const verdict = textHead({ labels: ['insult', 'oath'] });
const gradientsAfter = async (model, examples) => {
  const { network } = model;
  const seen = {};
  const learn = network.learn.bind(network);
  network.learn = (...given) => {
    const loss = learn(...given);
    for (const { name, gradient } of network.parameters) seen[name] = gradient;
    return loss;
  };
  await model.train(examples, { epochs: 1, learningRate: 0, batchSize: 99 });
  network.learn = learn;
  return seen;
};

test.for(['plain', 'wasm'])('each head learns from its own examples on %s, and is saved', async (name) => {
  const backend = await loadBackend(name);
  const model = await build({ verdict, kinds: biaffineHead({ hidden: 8, dropout: 0, maxWidth: 2 }) }, backend);
  const examples = [
    ...unlabelled,
    ...labelled.map((example) => ({ text: example.text, targets: { verdict: verdictOf(example) } })),
    ...labelled.map(({ text, spans }) => ({ text, targets: { kinds: spans } })),
  ];
  await model.train(examples, { epochs: 12, learningRate: 0.03, batchSize: 16 });
  expect((await model.evaluate(unlabelled)).f1).toBe(1);
  const found = await model.predictHeads(labelled);
  for (const [i, { verdict, kinds }] of found.entries()) {
    expect({ insult: Math.round(verdict.insult), oath: Math.round(verdict.oath) }).toEqual(verdictOf(labelled[i]));
    expect(withoutScores(kinds)).toEqual(labelled[i].spans);
  }
  expect(await modelFromFiles(model.save(), { backend, steps: neuralSteps }).predictHeads(labelled)).toEqual(found);
  expect(await model.predictHeads([''])).toEqual([{}]);
});

test('an example teaches only the heads and labels that it names, and a batch is the sum of its examples', async () => {
  const model = await build({ verdict, other: softmaxHead() });
  const [words, whole, other] = [
    unlabelled[0],
    { text: 'go home', targets: { verdict: { oath: 0.3 } } },
    { text: 'a darn thing', targets: { other: [{ start: 2, end: 6 }] } },
  ];
  await model.train([words, whole, other], { epochs: 1 });
  const alone = [];
  for (const example of [words, whole, other]) alone.push(await gradientsAfter(model, [example]));
  const taught = (gradients) =>
    Object.keys(gradients).filter((name) => /bias/.test(name) && gradients[name].some(Boolean));
  expect(alone.map(taught)).toEqual(
    ['head', 'heads.verdict', 'heads.other'].map((head) => ['encoders.1.bias', `${head}.bias`]),
  );
  expect(alone[1]['heads.verdict.bias'][0]).toBe(0);
  for (const [name, gradient] of Object.entries(await gradientsAfter(model, [other, whole, words]))) {
    const gaps = gradient.map((slope, i) =>
      Math.abs(slope - alone[0][name][i] - alone[1][name][i] - alone[2][name][i]),
    );
    expect(Math.max(...gaps), name).toBeLessThan(1e-5);
  }
});

test('a text head settles on a soft target, and a config can name it', async () => {
  const heads = { verdict: { step: 'text-head', labels: ['rude'] } };
  const model = await pipeline(preset('linear', { ...small, heads })).build();
  const examples = [unlabelled[0], { text: 'well then', targets: { verdict: { rude: 0.3 } } }];
  await model.train(examples, { epochs: 200, learningRate: 0.1 });
  expect((await model.predictHeads(['well then']))[0].verdict.rude).toBeCloseTo(0.3, 1);
});

test.for([
  [{ targets: { verdct: {} } }, 'example 2: targets names "verdct", but the heads are verdict, other'],
  [{ targets: { verdict: { insult: 2 } } }, 'example 2: the target must give probabilities to any of "insult", "oath"'],
  [{ targets: { verdict: { threat: 1 } } }, 'example 2: the target must give probabilities'],
  [{ targets: { other: [{ start: 0, end: 9 }] } }, 'example 2: targets.other'],
  [{ targets: 5 }, 'example 2: targets must be an object with any of verdict, other'],
  [{}, 'example 2'],
])('a wrong target is refused: %j', async ([fields, message]) => {
  const model = await build({ verdict, other: softmaxHead() });
  const first = { ...unlabelled[0], targets: { other: unlabelled[0].spans } };
  await expect(model.train([first, { text: 'a b', ...fields }])).rejects.toThrow(message);
});

test('examples that teach no head are refused', async () => {
  const model = await build({ verdict });
  await model.train(unlabelled, { epochs: 1 });
  await expect(model.train([{ text: 'a b', targets: {} }])).rejects.toThrow('nothing to learn');
  await expect((await build({})).train([unlabelled[0], { text: 'a b', targets: {} }])).rejects.toThrow('has one head');
});

test("a checkpoint is of other data if a head's targets differ, but not if a user's own `targets` do", async () => {
  const resume = async (heads) => {
    const checkpoints = memoryStore();
    for (const oath of [0, 1]) {
      const examples = [{ ...unlabelled[0], targets: { verdict: { oath } } }];
      await (await build(heads)).train(examples, { epochs: 1 + oath, checkpoints });
    }
  };
  await resume({});
  await expect(resume({ verdict })).rejects.toThrow('other training or dev data');
});
