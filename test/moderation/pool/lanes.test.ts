import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Lanes } from '../../../src/moderation/pool/lanes.js';

function setUp(width, depth) {
  const lanes = new Lanes(width, depth);
  const threads = Array.from({ length: width + 1 }, () => ({ held: [] }));
  const given = [];
  function handOut() {
    for (let next = lanes.next(threads); next; next = lanes.next(threads)) {
      next[1].held.push(next[0]);
      given.push(next);
    }
  }
  return { lanes, threads, given, handOut };
}

const turn = fc.record({ long: fc.boolean(), due: fc.nat(5), home: fc.option(fc.nat(), { nil: undefined }) });

test('each turn is given once, in its order and at its home, and no lane takes every thread', () => {
  const events = fc.array(fc.oneof(turn, fc.nat()), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 3 }), events, (width, depth, events) => {
      const { lanes, threads, given, handOut } = setUp(width, depth);
      const waiting = [];
      function step() {
        handOut();
        for (const [turn, thread] of given.splice(0)) {
          const [first] = waiting.filter(({ long }) => long === turn.long).sort((a, b) => a.due - b.due);
          expect(turn).toBe(first);
          expect(turn.home ?? thread).toBe(thread);
          waiting.splice(waiting.indexOf(turn), 1);
        }
        for (const long of [true, false]) {
          const own = threads.filter(({ held }) => held.some((turn) => turn.long === long));
          expect(own.length).toBeLessThanOrEqual(width);
          for (const { held } of own) expect(held.length).toBeLessThanOrEqual(long ? 1 : depth);
        }
      }
      for (const event of events) {
        if (typeof event === 'number') threads[event % threads.length].held.shift();
        else {
          waiting.push({ ...event, home: threads[event.home % threads.length] });
          lanes.add(waiting.at(-1));
        }
        step();
      }
      while (threads.some(({ held }) => held.shift())) step();
      expect(waiting).toEqual([]);
    }),
    { seed: 1 },
  );
});

test.each([true, false])('a turn gets its home though the other lane never empties; long: %s', (long) => {
  const { lanes, threads, handOut } = setUp(2, 3);
  for (let i = 0; i < 100; i++) lanes.add({ long: !long, due: 0 });
  handOut();
  const pinned = { long, due: 1, home: threads[0] };
  lanes.add(pinned);
  for (let done = 0; done < 3 && threads[0].held[0] !== pinned; done++) {
    threads[0].held.shift();
    handOut();
  }
  expect(threads[0].held).toEqual([pinned]);
});
