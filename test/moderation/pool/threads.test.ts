// The pool itself, with a toy program whose jobs wait on shared counters, so that nothing depends on time.
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { OptionError } from '../../../src/common/errors.js';
import { Threads } from '../../../src/moderation/pool/threads.js';
import { root } from '../../support/environment.js';

const contents = `
  import { OptionError } from './src/common/errors.js';
  import { takeJobs } from './src/moderation/pool/jobs.js';
  takeJobs(async (broken, seat) => {
    if (broken[0]) throw new OptionError('no such model');
    return {
      async work({ gate, die, fail, parts, value }, { ask, checkWanted }) {
        if (gate) for (Atomics.add(gate, 1, 1); Atomics.wait(gate, 0, 0, 5) === 'timed-out'; ) checkWanted();
        if (die) process.exit(3);
        if (fail) throw new OptionError(fail);
        return parts ? ask(parts) : (value ?? seat);
      },
    };
  });`;
const { outputFiles } = await build({
  stdin: { contents, resolveDir: root },
  bundle: true,
  platform: 'node',
  write: false,
});

const counters = () => new Int32Array(new SharedArrayBuffer(8));
const open = (gate) => Atomics.store(gate, 0, 1);
const entered = (gate, count) => expect.poll(() => gate[1], { interval: 5 }).toBe(count);
const answer = (parts, run) => Promise.all(parts.map(run));

async function start({ workers = 1, seats = workers + 1, depth = 1, setup = counters() } = {}) {
  const threads = await Threads.start({ code: outputFiles[0].text, setup, workers, seats, depth });
  onTestFinished(() => threads.close());
  return threads;
}

test("a long job's parts go to all workers, and a short job passes while they are stuck", async () => {
  const [threads, gate] = [await start({ workers: 2 }), counters()];
  const long = threads.run({ parts: [1, 2, 3, 4].map((value) => ({ gate, value })) }, { long: 5000, answer });
  await entered(gate, 2);
  expect(await threads.run({ value: 'short' })).toBe('short');
  expect(gate[1]).toBe(2);
  open(gate);
  expect(await long).toEqual([1, 2, 3, 4]);
});

test('a shorter long job goes before the rest of a longer one, and an abort drops that rest', async () => {
  const [threads, first, rest, stop] = [await start(), counters(), counters(), new AbortController()];
  const parts = [{ gate: first }, { gate: rest }, { gate: rest }];
  const longest = threads.run({ parts }, { long: 1e6, answer, signal: stop.signal });
  await entered(first, 1);
  const shorter = threads.run({ value: 'shorter' }, { long: 2e4 });
  open(first);
  expect(await shorter).toBe('shorter');
  await entered(rest, 1);
  stop.abort('enough');
  await expect(longest).rejects.toBe('enough');
  // The gate never opens, so the lane is free only if the part under way was stopped too.
  expect(await threads.run({ value: 'next' }, { long: 2e6 })).toBe('next');
  expect(rest[1]).toBe(1);
  await expect(threads.run({}, { signal: stop.signal })).rejects.toBe('enough');
});

test('a dead thread fails only the job under way, and its seat is taken again', async () => {
  const threads = await start({ seats: 1, depth: 8 });
  const settled = await Promise.allSettled(
    [{ value: 'before' }, { die: true }, {}, { fail: 'wrong' }].map((job) => threads.run(job)),
  );
  expect(settled.map(({ value, reason }) => reason?.message ?? value)).toEqual([
    'before',
    'a thread stopped: its exit code is 3',
    0,
    'wrong',
  ]);
  expect(settled[3].reason).toBeInstanceOf(OptionError);
});

test('a paused job fails with its thread', async () => {
  const threads = await start({ seats: 1 });
  const paused = threads.run({ parts: [] }, { answer: () => new Promise(() => {}) });
  const settled = await Promise.allSettled([paused, threads.run({ die: true })]);
  expect(settled.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
});

test('a thread that cannot start gives its error, at first or as a replacement, and is tried again', async () => {
  const setup = counters();
  const threads = await start({ seats: 1, setup });
  setup[0] = 1;
  await expect(start({ setup })).rejects.toThrow(OptionError);
  await expect(threads.run({ die: true })).rejects.toThrow('a thread stopped');
  await expect(threads.run({})).rejects.toThrow('no such model');
  setup[0] = 0;
  expect(await threads.run({ value: 'back' })).toBe('back');
});

test('closing finishes the jobs in hand, and refuses others', async () => {
  const [threads, gate] = [await start(), counters()];
  const jobs = [1, 2].map((value) => threads.run({ gate, value }));
  const closed = threads.close();
  await expect(threads.run({})).rejects.toThrow('the pool is closed');
  open(gate);
  expect(await Promise.all([...jobs, closed])).toEqual([1, 2, undefined]);
});
