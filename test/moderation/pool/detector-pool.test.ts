import { afterAll, describe, expect, test } from 'vitest';
import { loadAccurate } from '../../../src/accurate.js';
import * as fast from '../../../src/detect.js';
import { createDetectorPool, loadDetector } from '../../../src/node.js';

const pool = await createDetectorPool({ workers: 2 });
afterAll(pool.close);

const sync = { ...fast };
const NAMES = ['detect', 'analyze', 'censor', 'highlight', 'segments'];
const LONG = 'Thanks for the <b>recipe</b>, see https://example.com/a-b. You are an <i>id</i>iot.\n\n'.repeat(13);

describe('gives what the synchronous functions give', () => {
  test.each([
    ['😀 You are an idiot. \ud800', undefined],
    ['', {}],
    [LONG, { markup: 'html', threshold: 0.2, policy: { profanity: false } }],
    ['You idiot, thanks a lot', { allow: ['idiot'], block: [{ text: 'thank', match: 'prefix', label: 'insult' }] }],
    ['You idiot. You moron.', { ignore: [{ start: 4, end: 9, uncloneable() {} }] }],
    ['xXidiotXx', { username: true }],
  ])('for case %#', async (text, options) => {
    expect(await Promise.all(NAMES.map((name) => pool[name](text, options)))).toEqual(
      NAMES.map((name) => sync[name](text, options)),
    );
  });

  test.each([undefined, 'html', 'markdown'])('with a replace function, called once a span, in %s', async (markup) => {
    const counting = (count = 0) => ({ markup, replace: (found, { label }) => `<${++count} ${found} ${label}>` });
    for (const text of ['Thanks.', 'You idiot, and you moron.', LONG])
      expect(await pool.censor(text, counting())).toBe(fast.censor(text, counting()));
    const replace = () => {
      throw new RangeError('mine');
    };
    await expect(pool.censor('You idiot.', { markup, replace })).rejects.toThrow(RangeError);
  });

  test('when a list changes between calls, and when it is passed to map', async () => {
    const block = ['apple'];
    const first = pool.censor('apple pear', { block });
    block[0] = 'pear';
    expect([await first, await pool.censor('apple pear', { block })]).toEqual(['***** pear', 'apple ****']);
    expect(await Promise.all(['You idiot.', 'Hi.'].map(pool.censor))).toEqual(['You *****.', 'Hi.']);
  });

  test.each([
    [7, {}],
    ['a', { ignore: [{ start: 0, end: 5 }] }],
    ['a', { block: [/a/] }],
    ['a', { mask: '#', replace: () => '' }],
    ['a', { threshold: 2 }],
  ])('and their errors, for %j with %j', async (text, options) => {
    const thrown = await (async () => fast.censor(text, options))().catch((error) => error);
    const rejected = await pool.censor(text, options).catch((error) => error);
    expect([rejected.constructor, rejected.message]).toEqual([thrown.constructor, thrown.message]);
  });

  test('for a folder of an earlier format', async () => {
    const model = 'test/storage/fixtures/detector-2';
    const own = await createDetectorPool({ model, workers: 1 });
    expect(await own.analyze(LONG).finally(own.close)).toEqual((await loadDetector(model)).analyze(LONG));
  });
});

test('the accurate detector shares out a long text with the same result, lets short ones by, and stops at a signal', async () => {
  const [own, { analyze }] = await Promise.all([createDetectorPool({ model: 'accurate', workers: 2 }), loadAccurate()]);
  const stop = new AbortController();
  // It would take minutes, and `close` would wait for it.
  const endless = own.detect('You are an idiot, and that is that. '.repeat(10_000), { signal: stop.signal });
  const texts = ['I will kill you.', LONG];
  const results = await Promise.all(texts.map((text) => own.analyze(text)));
  expect(results).toEqual(texts.map((text) => analyze(text)));
  stop.abort(new Error('the visitor left'));
  await expect(endless).rejects.toBe(stop.signal.reason);
  await own.close();
});

test.each([
  [{ workers: 0 }, 'workers must be 1 or more'],
  [{ threads: 2 }, 'unknown option "threads"'],
  [{ model: 'acurate' }, "acurate is not a detector's folder"],
])('refuses %j', (options, message) => expect(createDetectorPool(options)).rejects.toThrow(message));

test('refuses an unknown option, and what is no signal', async () => {
  await expect(pool.detect('a', { singal: 1 })).rejects.toThrow('unknown option "singal"');
  await expect(pool.detect('a', { signal: new AbortController() })).rejects.toThrow('signal must be AbortSignal');
});
