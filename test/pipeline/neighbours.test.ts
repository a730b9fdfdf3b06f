// Neighbouring entities stay apart through ensembles, thresholds and distilling.
import fc from 'fast-check';
import { decodeProbabilities, distill, ensemble, pipeline, preset, tagsToSpans, tokenize } from 'toxspan';
import { expect, test } from 'vitest';
import { small, withoutScores } from './toy.js';

/** A predictor that is sure of these spans, and whose words say nothing of their bounds. */
const says = (spans) => ({
  predict: async (texts) => texts.map(() => spans),
  probabilities: async (texts) =>
    texts.map((input) =>
      tokenize(input.text ?? input).map(({ start, end }) => {
        const span = spans.find((span) => span.start <= start && end <= span.end);
        return { start, end, label: span?.label, score: span ? 1 : 0 };
      }),
    ),
});
const at = (label, ...pairs) => pairs.map(([start, end]) => ({ start, end, ...(label && { label }) }));
const spansOf = async (predictor, text) => withoutScores((await predictor.predict([text]))[0]);
const [apart, together] = [at('place', [0, 4], [5, 9]), at('place', [0, 9])];

test.each(['average', 'vote'])('under %s, the spans of a majority come back as they are', async (combine) => {
  const tags = fc.array(fc.constantFrom('O', 'B-a', 'I-a', 'B-b', 'I-b'), { minLength: 8, maxLength: 8 });
  const text = '🙂 one,two three - x y';
  const read = (row) => tagsToSpans(tokenize(text), row, { scheme: 'BIO' });
  await fc.assert(
    fc.asyncProperty(tags, tags, async (most, odd) => {
      const members = [odd, most, most].map((row) => says(read(row)));
      const inner = ensemble(members, { combine });
      expect(await spansOf(inner, text)).toEqual(read(most));
      expect(await spansOf(ensemble([inner, members[1]], { combine, threshold: 0.6 }), text)).toEqual(read(most));
    }),
    { seed: 1 },
  );
});

test.each(['average', 'vote'])(
  'under %s, weights decide, and unlabelled spans part only where they touch',
  async (combine) => {
    const find = (lists, text, weights?) => spansOf(ensemble(lists.map(says), { combine, weights }), text);
    expect(await find([apart, together], 'Oslo Rome', [2, 1])).toEqual(apart);
    expect(await find([apart, together], 'Oslo Rome', [1, 2])).toEqual(together);
    const [touching, spaced] = [at('', [0, 4], [4, 5]), at('', [0, 4], [5, 9])];
    expect(await find([touching, touching], 'fool!')).toEqual(touching);
    expect(await find([spaced, spaced], 'dumb fool')).toEqual(at('', [0, 9]));
  },
);

test('distilling keeps apart what the teacher or the gold does', async () => {
  const taught = async (teacher, text) => withoutScores((await distill(teacher, [text]))[0].spans);
  expect(await taught(says(apart), 'Oslo Rome')).toEqual(apart);
  expect(await taught(ensemble([says(apart), says(apart)]), 'Oslo Rome')).toEqual(apart);
  expect(await taught(says([]), { text: 'Oslo Rome', spans: apart })).toEqual(apart);
  expect(await taught(says(together), 'Oslo Rome')).toEqual(together);
  expect(await taught(says(at('place', [0, 4], [4, 5])), 'Oslo!')).toMatchObject([{ end: 4 }, { opens: true }]);
});

test.each(['BIO', 'IOE', 'BIOES'])("a %s tagger's own probabilities keep its entities apart", async (scheme) => {
  const examples = [
    { text: 'Oslo Rome', spans: apart },
    { text: 'Cape Town', spans: together },
    { text: 'far away', spans: [] },
  ];
  const model = await pipeline(preset('linear', { ...small, head: { scheme } })).build();
  await model.train(Array(10).fill(examples).flat(), { epochs: 10 });
  const found = (await model.probabilities(examples)).map((words) => withoutScores(decodeProbabilities(words)));
  expect(found).toEqual([apart, together, []]);
});
