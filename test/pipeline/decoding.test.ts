// The options of predict and evaluate, and models whose spans nest.
import fc from 'fast-check';
import { crfHead, ensemble, modelFromFiles, pipeline, preset, scoreSpans, softmaxHead } from 'toxspan';
import { biaffineDecoder, biaffineHead, neuralSteps, wordEmbeddings } from 'toxspan/neural';
import { expect, test } from 'vitest';
import { hasNested } from '../../src/spans/overlaps.js';
import { labelled, memoryStore, small, withoutScores } from './toy.js';

async function trained(builder, examples, options) {
  const model = await builder.build();
  await model.train(examples, options);
  return model;
}

const linear = await trained(pipeline(preset('linear', small)), labelled, { epochs: 1 });

test.each([{ threshold: 0.99 }, { threshold: 0.02 }, { gate: 0.99 }, { rule: 'expected-f1', gate: 0 }])(
  '%j decodes as an ensemble of one does',
  async (options) => {
    for (const predictor of [linear, ensemble([linear], { threshold: 0.4 })]) {
      const spans = await predictor.predict(labelled, options);
      expect(spans).toEqual(await ensemble([linear], options).predict(labelled));
      expect(spans).not.toEqual(await predictor.predict(labelled));
      expect(await predictor.evaluate(labelled, options)).toEqual(scoreSpans(labelled, spans));
    }
  },
);

test('options that are undefined leave the decoder in place', async () => {
  expect(await linear.predict(labelled, { threshold: undefined })).toEqual(await linear.predict(labelled));
});

const text = 'the Bank of Oslo closed';
const nestedAs = (outer, inner) => [
  {
    text,
    spans: [
      { start: 4, end: 16, ...outer },
      { start: 12, end: 16, ...inner },
    ],
  },
];
const nested = nestedAs({ label: 'ORG' }, { label: 'LOC' });
const features = () => pipeline().embed(wordEmbeddings({ width: 8, minCount: 1 }));
const SETTINGS = { epochs: 60, learningRate: 0.05 };
const count = async (model, options?) => (await model.predict([text], options))[0].length;
const head = (options?) => biaffineHead({ hidden: 8, dropout: 0, ...options });

test('the biaffine preset nests where its data does, and its saved model decodes either way', async () => {
  const overrides = {
    embed: { words: { width: 8, minCount: 1 }, characters: null },
    encode: { dropout: null, lstm: null },
    head: { hidden: 8, dropout: 0 },
  };
  const builder = pipeline(preset('biaffine', overrides), { steps: neuralSteps });
  const model = await trained(builder, nested, SETTINGS);
  for (const each of [model, modelFromFiles(model.save(), { steps: neuralSteps })]) {
    expect(withoutScores((await each.predict([text]))[0])).toEqual(nested[0].spans);
    expect([await count(each, { nested: false }), await count(each)]).toEqual([1, 2]);
  }
  await expect(model.predict([text], { nested: true, threshold: 0.3 })).rejects.toThrow(/gives flat spans/);
});

test.for([
  ['spans without labels', features().head(head()), nestedAs(), 2],
  [
    'a decoder that leaves it open',
    features()
      .head(head())
      .decode(biaffineDecoder({ threshold: 0.5 })),
    nested,
    2,
  ],
  ['a head that says false', features().head(head({ nested: false })), nested, 1],
  [
    'the exact strategy',
    features()
      .head(head())
      .decode(biaffineDecoder({ strategy: 'exact' })),
    nested,
    1,
  ],
])('nested data with %s', async ([, builder, examples, spans]) => {
  expect(await count(await trained(builder, examples, SETTINGS))).toBe(spans);
});

test('flat data gives a flat model, and another head follows its own targets', async () => {
  const examples = [{ text, spans: nested[0].spans.slice(1), targets: { all: nested[0].spans } }];
  const model = await trained(features().head(head()).heads({ all: head() }), examples, SETTINGS);
  expect(model.network.plan.decoder.config.nested).toBe(false);
  expect((await model.predictHeads([text]))[0].all).toHaveLength(2);
});

test.for([false, true])('a checkpoint with nested: %s resumes as it began', async (began) => {
  const checkpoints = memoryStore();
  await trained(features().head(head({ nested: began })), nested, { ...SETTINGS, epochs: 2, checkpoints });
  const model = await trained(features().head(head()), nested, { ...SETTINGS, checkpoints });
  expect([await count(model), await count(model, { nested: true })]).toEqual([began ? 2 : 1, 2]);
});

test('a tagger refuses nested spans, whatever their labels, and names the biaffine head', async () => {
  const one = { label: 'ORG' };
  for (const tagger of [crfHead(), softmaxHead({ scheme: 'IO' })]) {
    for (const examples of [nested, nestedAs(one, one), nestedAs(), nestedAs(one, { ...one, end: 23 })])
      await expect(trained(features().head(tagger), examples, {})).rejects.toThrow(
        /example 1: spans .* overlap.*biaffine/,
      );
  }
  await expect(linear.predict([text], { nested: true })).rejects.toThrow(/nested needs the biaffine/);
});

test.for([
  ['a repeated span', nestedAs({ label: 'x' }, { label: 'x', start: 4 })],
  ['spans that share only a token', nestedAs({ end: 14 }, { start: 14 })],
  ['crossing spans without labels', nestedAs({}, { end: 23 })],
  ['a surer part of a soft span', nestedAs({ score: 0.4 }, { score: 1 })],
])('a tagger still learns from %s', async ([, examples]) => {
  expect(await count(await trained(features().head(crfHead()), examples, { ...SETTINGS, softTargets: true }))).toBe(1);
});

test('spans nest if and only if one lies inside another', () => {
  const span = fc.tuple(fc.nat(6), fc.nat(4)).map(([start, length]) => ({ start, end: start + length }));
  const holds = (a, b) => b.start < b.end && a.start <= b.start && b.end <= a.end && a.end - a.start > b.end - b.start;
  fc.assert(
    fc.property(
      fc.array(span, { maxLength: 5 }),
      (spans) => hasNested(spans) === spans.some((a) => spans.some((b) => holds(a, b))),
    ),
    { numRuns: 500 },
  );
});
