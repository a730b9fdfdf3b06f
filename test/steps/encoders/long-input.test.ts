import { pipeline } from 'toxspan';
import { biaffineHead, biLstm, charCnn, charLstm, softmaxHead } from 'toxspan/neural';
import { expect, test } from 'vitest';

async function trained(characters, head) {
  const model = await pipeline().embed(characters).head(head).build();
  await model.train([{ text: 'a fool', spans: [{ start: 2, end: 6 }] }], { epochs: 40, learningRate: 0.1 });
  return model;
}

// Padded to the longest word, this batch would hold 10^9 characters.
test.for([charLstm({ hidden: 4, width: 2 }), charCnn({ filters: 2 })])(
  '$name reads one enormous word among many',
  async (step) => {
    const model = await trained(step, softmaxHead());
    const words = Array.from({ length: 10_000 }, (_, i) => `w${i}`).join(' ');
    const [spans] = await model.predict([`fool a ${'ab'.repeat(50_000)} ${words}`]);
    expect(spans[0]).toMatchObject({ start: 0, end: 4 });
  },
);

test('an LSTM refuses more than it can hold', async () => {
  const model = await trained(charLstm({ hidden: 64, width: 1 }), softmaxHead());
  await expect(model.predict(['ab'.repeat(300_000)])).rejects.toThrow('at most 524288 tokens or characters');
});

test.for([
  ['a BiLSTM', (builder) => builder.encode(biLstm()).head(softmaxHead()), 'at most 131072 tokens'],
  ['a span model', (builder) => builder.head(biaffineHead({ hidden: 2 })), 'set a lower maxWidth'],
])('%s refuses a text before any step has worked on it', async ([, finish, message]) => {
  let longest = 0;
  const watcher = {
    name: 'watcher',
    reads: 'text',
    create: ({ backend }) => ({
      width: 1,
      prepare: (documents) => documents.map(({ tokens }) => (longest = Math.max(longest, tokens.length))),
      forward: ({ lengths: [length] }) => backend.input({ data: new Float32Array(length), shape: [length, 1] }),
    }),
  };
  const model = await finish(pipeline().embed(watcher)).build();
  await model.train([{ text: 'a fool', spans: [{ start: 2, end: 6 }] }], { epochs: 1 });
  await expect(model.predict(['a '.repeat(140_000)])).rejects.toThrow(message);
  expect(longest).toBe(2);
});

test('a text too long for a square of span scores is refused, and runs with a width limit', async () => {
  const text = `${'a '.repeat(20_000)}fool`;
  const [square, banded] = [undefined, 2].map((maxWidth) => biaffineHead({ hidden: 4, dropout: 0, maxWidth }));
  await expect((await trained(charCnn(), square)).predict([text])).rejects.toThrow('set a lower maxWidth');
  expect((await (await trained(charCnn(), banded)).predict([text]))[0]).toMatchObject([{ start: 40_000, end: 40_004 }]);
});
