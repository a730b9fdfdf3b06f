import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OptionError, ToxspanError } from '../../../src/common/errors.js';
import { answerShard, localRunner, predictInShards } from '../../../src/moderation/pool/shards.js';

const spansOf = (text) => [{ start: 0, end: text.length }];

/** Refuses a whole call for one text that starts with `!`. */
const picky = {
  async predict(texts) {
    if (texts.some((text) => text[0] === '!')) throw new ToxspanError('too loud');
    return texts.map(spansOf);
  },
};

async function* rowsOf(texts, failure?) {
  for (const [index, text] of texts.entries()) yield { text, place: `line ${index + 1}` };
  if (failure) throw failure;
}

async function drain(results, into = []) {
  for await (const part of results) into.push(...part.map(({ row, spans }) => [row.text, spans]));
  return into;
}

test('keeps the order and the bound on work in flight, whichever shard ends first', async () => {
  const size = fc.integer({ min: 1, max: 6 });
  await fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      fc.array(fc.string(), { size: 'medium' }),
      size,
      size,
      async (scheduler, texts, shardRows, inFlight) => {
        let open = 0;
        async function start(shard) {
          expect(shard.length).toBeLessThanOrEqual(shardRows);
          expect(++open).toBeLessThanOrEqual(inFlight);
          const answers = scheduler.schedule(Promise.resolve(shard.map(spansOf)));
          return () => answers.finally(() => open--);
        }
        const results = await scheduler.waitFor(drain(predictInShards(rowsOf(texts), { shardRows, inFlight, start })));
        expect(results).toEqual(texts.map((text) => [text, spansOf(text)]));
      },
    ),
  );
});

test('sends only texts and tokens, and fewer rows when they are long', async () => {
  const shards = [];
  const long = 'a'.repeat(300_000);
  async function* rows() {
    yield* [{ text: long, fields: { id: 1 } }, { text: long }, { text: 'b', tokens: [] }];
  }
  const recorder = { predict: async (shard) => shards.push(shard) && shard.map(() => []) };
  await drain(predictInShards(rows(), localRunner(recorder, 100)));
  expect(shards).toEqual([[long, long], [{ text: 'b', tokens: [] }]]);
});

test('gives every row before a read error, and then the error', async () => {
  const results = [];
  const runner = { ...localRunner(picky, 2), inFlight: 4 };
  await expect(drain(predictInShards(rowsOf([...'abc'], new Error('torn')), runner), results)).rejects.toThrow('torn');
  expect(results.map(([text]) => text)).toEqual([...'abc']);
});

test('names the row that a model refuses, and loses none of its neighbours', async () => {
  const run = (onBadRow?) => drain(predictInShards(rowsOf(['a', '!b', 'c']), localRunner(picky, 3), onBadRow));
  await expect(run()).rejects.toThrow('line 2: too loud');
  const messages = [];
  expect((await run((error) => messages.push(error.message))).map(([text]) => text)).toEqual(['a', 'c']);
  expect(messages).toEqual(['line 2: too loud']);
});

test.each([new OptionError('wrong call'), new RangeError('a fault')])('does not blame a row for %s', async (error) => {
  await expect(answerShard({ predict: () => Promise.reject(error) }, ['a'])).rejects.toBe(error);
});
