// A trained model that learns new labels. At a learning rate of 0, all that it knew must still be there.
import { expect, test } from 'vitest';
import { crfHead, hashedFeatures, modelFromFiles, pipeline, softmaxHead } from '../../src/pipeline/index.js';
import { biaffineHead } from '../../src/steps/heads/biaffine.js';
import { neuralSteps } from '../../src/steps/neural.js';
import { SCHEMES } from '../../src/tagging/schemes.js';
import { labelled, memoryStore, unlabelled, weightsOf } from './toy.js';

// One sorts before the old labels, and one between them.
const novel = [
  { text: 'ask Ada', spans: [{ start: 4, end: 7, label: 'a name' }] },
  { text: 'knock knock', spans: [{ start: 0, end: 11, label: 'joke' }] },
];
const forBoth = (examples) => examples.map((example) => ({ ...example, targets: { more: example.spans } }));
const STILL = { learningRate: 0, epochs: 1, addLabels: true };

/** Without a second head, a tagging head's scores are the table's. */
async function trained(head, examples, more?) {
  const builder = pipeline().embed(hashedFeatures({ buckets: 128, width: 8 }));
  const model = await builder
    .head(head)
    .heads(more ? { more } : {})
    .build();
  await model.train(more ? forBoth(examples) : examples, { epochs: 2, learningRate: 0.1 });
  return model;
}

/** Every score that a head gives a text, by the tags that it belongs to. */
async function scoresOf({ network }, head = 0) {
  const text = 'you silly goose';
  const batch = await network.prepare([{ text, tokens: network.plan.tokenizer.tokenize(text) }]);
  const [[{ emissions, crf, scores, labels }]] = await network.outputsOf([network.heads[head]], batch);
  const tags = crf?.tags ?? ['O', ...(labels.length > 0 ? labels.map((label) => `I-${label}`) : ['I'])];
  const prefix = head === 0 ? 'head' : 'heads.more';
  const [transitions, start, end] = ['transitions', 'start', 'end'].map(
    (own) => network.parameters.find(({ name }) => name === `${prefix}.${own}`)?.data,
  );
  const all = {};
  for (const [i, tag] of tags.entries()) {
    all[tag] = [...(emissions ?? scores).data].filter((_, at) => at % tags.length === i);
    if (!transitions) continue;
    all[tag].push(start[i], end[i]);
    for (const [k, next] of tags.entries()) all[`${tag} ${next}`] = [transitions[i * tags.length + k]];
  }
  return all;
}

const closeTo = (scores) =>
  Object.fromEntries(Object.entries(scores).map(([tag, all]) => [tag, all.map((score) => expect.closeTo(score, 4))]));

const HEADS = [
  ...SCHEMES.flatMap((scheme) => [
    [`a CRF in ${scheme}`, crfHead({ scheme })],
    [`a softmax in ${scheme}`, softmaxHead({ scheme })],
  ]),
  ['a biaffine head', biaffineHead({ hidden: 4 })],
];

test.for(HEADS)('%s keeps the scores of its labels beside new ones', async ([, head]) => {
  const model = await trained(head, labelled);
  const before = await scoresOf(model);
  await model.train(novel, STILL);
  expect(model.labels).toEqual(['a name', 'insult', 'joke', 'oath']);
  const after = await scoresOf(model);
  expect(after).toMatchObject(closeTo(before));
  expect(before['I-oath'].some(Boolean)).toBe(true);
  expect(after['I-joke'].some(Boolean)).toBe(false);
});

test.for(HEADS)('%s keeps them as a second head, which has labels of its own', async ([, head]) => {
  const model = await trained(crfHead(), labelled, head);
  const before = [await scoresOf(model), await scoresOf(model, 1)];
  await model.train([novel[0], { text: novel[1].text, targets: { more: novel[1].spans } }], STILL);
  expect(model.network.learned).toMatchObject({
    labels: ['a name', 'insult', 'oath'],
    otherLabels: { more: ['insult', 'joke', 'oath'] },
  });
  expect([await scoresOf(model), await scoresOf(model, 1)]).toMatchObject(before.map(closeTo));
});

test.for(HEADS)('%s without labels starts each label as its spans', async ([, head]) => {
  const model = await trained(head, unlabelled);
  const before = await scoresOf(model);
  await model.train(labelled, STILL);
  const after = Object.entries(await scoresOf(model));
  expect(Object.fromEntries(after)).toEqual(
    closeTo(Object.fromEntries(after.map(([tags]) => [tags, before[tags.replace(/-\w+/g, '')]]))),
  );
});

test('some of the labels, or no span at all, leave the labels as they are, and spans without labels drop them', async () => {
  const model = await trained(crfHead(), labelled);
  const before = weightsOf(model);
  await model.train(labelled.slice(0, 2), STILL);
  await model.train([{ text: 'hello', spans: [] }], STILL);
  expect([model.labels, weightsOf(model)]).toEqual([['insult', 'oath'], before]);
  await expect(model.train([labelled[0], unlabelled[0]], STILL)).rejects.toThrow(/example 2: .* "oath"$/);
  const { O } = await scoresOf(model);
  await model.train(unlabelled, STILL);
  expect([model.labels, (await scoresOf(model)).O]).toEqual([[], O]);
});

test('a model from int8 learns a new label, keeps the old ones, and resumes to the same weights', async () => {
  const files = (await trained(crfHead(), labelled, softmaxHead())).save({ precision: 'int8' });
  const open = () => modelFromFiles(files, { steps: neuralSteps });
  const examples = [...labelled, ...novel, ...novel];
  const options = { epochs: 8, addLabels: true };
  const whole = open();
  await whole.train(examples, options);
  const found = await modelFromFiles(whole.save()).predict(['ask Ada', 'you are a fool']);
  expect(found).toMatchObject([[{ label: 'a name' }], [{ label: 'insult' }]]);

  const checkpoints = memoryStore();
  await open().train(examples, { ...options, epochs: 1, checkpoints });
  const resumed = open();
  await resumed.train(examples, { ...options, checkpoints });
  expect(weightsOf(resumed)).toEqual(weightsOf(whole));
});

test("new labels must be asked for, and need one of toxspan's heads", async () => {
  await expect((await trained(crfHead(), labelled)).train(novel)).rejects.toThrow(/with addLabels: true/);
  const model = await trained({ ...crfHead(), name: 'mine', tags: undefined }, labelled);
  await expect(model.train(novel, STILL)).rejects.toThrow(/"mine" is none/);
  expect(model.labels).toEqual(['insult', 'oath']);
});
