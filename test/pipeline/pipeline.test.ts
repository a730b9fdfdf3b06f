import {
  crfHead,
  dropout,
  hashedFeatures,
  modelFromFiles,
  pipeline,
  plainBackend,
  preset,
  projection,
  softmaxHead,
  thresholdDecoder,
  viterbiDecoder,
} from 'toxspan';
import { describe, expect, test } from 'vitest';
import { seededRandom } from '../../src/kernels/random.js';
import { labelled, small, unlabelled, weightsOf, withoutScores } from './toy.js';

const features = (options?) => hashedFeatures({ buckets: 1024, ...options });

async function trained(builder = pipeline(preset('linear', small)), examples = labelled, options = {}) {
  const model = await builder.build();
  await model.train(examples, { epochs: 20, ...options });
  return model;
}

describe('training and prediction', () => {
  test.each(['IO', 'BIO', 'IOB1', 'IOE', 'BIOES', 'BILOU'])(
    'learns labelled spans under %s with each head',
    async (scheme) => {
      for (const head of [crfHead, softmaxHead]) {
        const model = await trained(pipeline().embed(features()).head(head({ scheme })));
        const [spans] = await model.predict(['darn , what a silly goose']);
        expect(withoutScores(spans)).toEqual([
          { start: 0, end: 4, label: 'oath' },
          { start: 14, end: 25, label: 'insult' },
        ]);
        expect(model.labels).toEqual(['insult', 'oath']);
      }
    },
  );

  test('spans without labels come back without, and texts without words have none', async () => {
    const model = await trained(undefined, [...unlabelled, { text: ' ', spans: [] }]);
    const found = await model.predict(['', '🙂idiot', '🙂', '?!', ' \n']);
    expect(found.map(withoutScores)).toEqual([[], [{ start: 2, end: 7 }], [], [], []]);
    expect(await model.evaluate(unlabelled)).toMatchObject({ posts: unlabelled.length, f1: 1, entityF1: 1 });
  });

  test("a text's result does not depend on the others", async () => {
    const model = await trained();
    const texts = Array.from({ length: 1100 }, (_, i) => labelled[i % labelled.length].text);
    const together = await model.predict(texts);
    for (const i of [0, 7, 1023, 1024, 1099]) expect(together[i]).toEqual((await model.predict([texts[i]]))[0]);
  });

  test('given tokens take the place of the tokenizer', async () => {
    const tokens = [
      { text: 'my', start: 0, end: 2 },
      { text: 'fool', start: 2, end: 6 },
    ];
    const [spans] = await (await trained()).predict([{ text: 'myfool', tokens }]);
    expect(spans).toMatchObject([{ start: 2, end: 6 }]);
  });

  test('the same seed gives the same model, and another seed another', async () => {
    const run = async (seed) => weightsOf(await trained(undefined, labelled, { seed, epochs: 2 }));
    expect((await run(5)).equals(await run(5))).toBe(true);
    expect((await run(5)).equals(await run(6))).toBe(false);
  });

  test('soft targets teach each span its own probability', async () => {
    const examples = [
      {
        text: 'a b',
        spans: [
          { start: 0, end: 1, score: 0.7 },
          { start: 2, end: 3, score: 0.2 },
        ],
      },
    ];
    for (const head of [crfHead, softmaxHead]) {
      const builder = pipeline()
        .embed(features())
        .head(head({ scheme: 'IO' }))
        .decode(thresholdDecoder({ threshold: 0.5 }));
      const model = await trained(builder, examples, { softTargets: true, epochs: 300 });
      const [[span, ...others]] = await model.predict(['a b']);
      expect([span.end, others]).toEqual([1, []]);
      expect(span.score).toBeCloseTo(0.7, 2);
    }
  });

  test('a miss cost, and a non-empty decoder, each mark a word that is toxic only two times in five', async () => {
    const examples = [1, 1, 0, 0, 0].map((toxic) => ({ text: 'dolt', spans: toxic ? [{ start: 0, end: 4 }] : [] }));
    const marks = async (builder) =>
      (await (await trained(builder, examples, { epochs: 100 })).predict(['dolt']))[0].length;
    const base = pipeline().embed(features());
    expect(await marks(base.head(crfHead()))).toBe(0);
    expect(await marks(base.head(crfHead({ missCost: 3 })))).toBe(1);
    expect(await marks(base.head(crfHead()).decode(viterbiDecoder({ nonEmpty: true })))).toBe(1);
  });

  test('the gradients of the plain back end agree with finite differences', async () => {
    const builder = pipeline()
      .embed(features({ buckets: 16, width: 2 }), features({ buckets: 8, width: 3, dropout: 0.2 }))
      .encode(dropout({ rate: 0.2, word: 0.1, sequence: 0.1 }), projection({ width: 3 }))
      .head(crfHead({ missCost: 1 }));
    const { network } = await trained(builder, unlabelled, { epochs: 1 });
    const tokens = network.plan.tokenizer.tokenize(unlabelled[2].text);
    const [ready] = await network.prepare([{ text: unlabelled[2].text, tokens }]);
    const target = network.heads[0].target(ready.document, [{ spans: unlabelled[2].spans, weight: 0.5 }]);
    const loss = () => network.learn([{ ...ready, targets: [{ target }] }], seededRandom(3));
    loss();
    const gradients = network.parameters.map(({ gradient }) => gradient);
    for (const [p, { data, name }] of network.parameters.entries()) {
      for (const [i, value] of data.entries()) {
        const at = (step) => {
          data[i] = value + step;
          return loss();
        };
        expect((at(0.002) - at(-0.002)) / 0.004, `${name}[${i}]`).toBeCloseTo(gradients[p][i], 2);
        data[i] = value;
      }
    }
  });

  test.each([
    [[{ text: 'ab', spans: [{ start: 0, end: 9 }] }], /training example 1: span \[0, 9\) lies outside/],
    [[labelled[0], unlabelled[0]], /training example 2: .* needs one of the labels "insult"/],
    [[{ text: 'ab', spans: [] }], /no training example has a span/],
    [[{ text: 'ab' }], /training example 1: spans must be an array/],
    [[], /has no text/],
    [
      [{ text: 'ab', spans: ['x', 'y'].map((label) => ({ start: 0, end: 2, label })) }],
      /training example 1: .* overlap/,
    ],
  ])('refuses bad examples: %#', async (examples, message) => {
    await expect(trained(undefined, examples)).rejects.toThrow(message);
  });

  test('refuses to predict untrained, or on what is no list of texts', async () => {
    await expect((await pipeline('linear').build()).predict(['a'])).rejects.toThrow(/train it first/);
    const model = await trained();
    await expect(model.predict('fool')).rejects.toThrow(/array of texts/);
    await expect(model.predict(['a', 3])).rejects.toThrow(/text 2: the text must be a string/);
  });
});

describe('a wrong combination fails at build time', () => {
  const base = pipeline().embed(features()).head(crfHead());
  test.each([
    [pipeline().head(crfHead()), /nothing reads the text/],
    [pipeline().embed(features()), /no head/],
    [base.embed(projection()), /"projection" reads vectors/],
    [base.encode(features()), /"hashed-features" reads the text/],
    [
      base.decode({ name: 'mine', reads: 'spans', decode: () => [] }),
      /"mine" reads spans, but the head "crf-head" gives tags/,
    ],
    [base.encode({ ...projection(), requires: 'tfjs' }), /needs a back end with tfjs, but "plain"/],
    [base.head(crfHead), /a function, not a step/],
    [base.preprocess(crfHead()), /cannot be the tokenizer/],
    [base.backend(Promise.resolve(plainBackend())), /await it/],
  ])('%#', async (builder, message) => {
    await expect(builder.build()).rejects.toThrow(message);
  });
});

describe('feature functions', () => {
  const lengths = features({ standard: false, features: (tokens, index) => [`length=${tokens[index].text.length}`] });
  const examples = [{ text: 'aa bbbbb cc', spans: [{ start: 3, end: 8 }] }];

  test('are learned from, and passed in again to load', async () => {
    const model = await trained(pipeline().embed(lengths).head(crfHead()), examples, { epochs: 100 });
    const loaded = modelFromFiles(model.save(), { steps: [lengths] });
    expect((await loaded.predict(['zzzzz yy'])).map(withoutScores)).toEqual([[{ start: 0, end: 5 }]]);
    expect(() => modelFromFiles(model.save())).toThrow(/trained with a feature function/);
    expect(() => modelFromFiles(model.save(), { steps: [features()] })).toThrow(/must have standard false, not true/);
  });
});
