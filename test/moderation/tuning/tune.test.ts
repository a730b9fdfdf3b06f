import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LEARNED, toAttributes } from '../../../src/detector/attributes.js';
import { countedToxicity, flagsOf } from '../../../src/detector/rules/policy.js';
import { seededRandom } from '../../../src/kernels/random.js';
import { proportion } from '../../../src/metrics/proportion.js';
import { fitPolicy } from '../../../src/moderation/tuning/fit.js';
import { chooseThresholds } from '../../../src/moderation/tuning/thresholds.js';
import { tunePolicy } from '../../../src/moderation/tuning/tune.js';

// From scipy.stats.binomtest(count, of).proportion_ci(method='wilson').
test.each([
  [0, 10, 0, 0.2775327999],
  [10, 10, 0.7224672001, 1],
  [1, 30, 0.005908590382, 0.1667039099],
  [81, 263, 0.2552885199, 0.366209577],
  [37, 5000, 0.005373597757, 0.0101827422],
])('%i of %i has the interval that SciPy gives', (count, of, low, high) => {
  expect(proportion(count, of).interval).toEqual([expect.closeTo(low, 9), expect.closeTo(high, 9)]);
});

test('thresholds keep to the budget, and catch no fewer than the best single one', () => {
  const score = fc.nat(19).map((step) => step / 20 + 0.0255);
  const row = fc.record({ removed: fc.boolean(), scores: fc.tuple(score, score) });
  fc.assert(
    fc.property(fc.array(row, { maxLength: 30, size: 'max' }), fc.nat(5), (rows, budget) => {
      const count = (thresholds) => {
        const flagged = rows.filter(({ scores }) => scores.some((each, i) => each >= thresholds[i]));
        const caught = flagged.filter(({ removed }) => removed).length;
        return { caught, alarms: flagged.length - caught };
      };
      const { thresholds, ...counts } = chooseThresholds(rows, 2, budget);
      expect(counts).toEqual(count(thresholds));
      expect(counts.alarms).toBeLessThanOrEqual(budget);
      const singles = rows.flatMap(({ scores: [a, b] }) => [count([a, 1]), count([1, b])]);
      expect(singles.filter(({ caught, alarms }) => alarms <= budget && caught > counts.caught)).toEqual([]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

/** A site that removes insults and keeps swearing, as a noisy model sees it. A text is its row's number. */
function site(count, seed) {
  const random = seededRandom(seed);
  const chance = (high) => 1 / (1 + Math.exp((high ? -2 : 2.5) + 3 * (random() + random() + random() - 1.5)));
  return Array.from({ length: count }, (_, i) => {
    const [removed, swears] = [i % 4 === 0, random() < 0.3];
    const learned = [removed || swears, removed, swears, false, false].map(chance);
    return { text: `${i}`, removed, learned, attributes: toAttributes(learned), blocked: false };
  });
}
const flags = (policy, { learned }) =>
  flagsOf(
    policy,
    { learned, counted: countedToxicity(learned, policy) },
    LEARNED.map(() => 0.5),
  ).length > 0;
const judge = async (rows, policy = {}) => rows.map((row) => ({ ...row, flagged: flags(policy, row) }));

test('on new rows, fitted policies raise about the accepted share of false alarms, and no more', () => {
  const kept = site(4000, 99).filter(({ removed }) => !removed);
  const rates = Array.from({ length: 12 }, (_, seed) => fitPolicy(site(400, seed), 0.05)).map(
    (policy) => kept.filter((row) => flags(policy, row)).length / kept.length,
  );
  const mean = rates.reduce((sum, rate) => sum + rate) / rates.length;
  expect(mean).toBeLessThanOrEqual(0.05);
  expect(mean).toBeGreaterThan(0.01);
});

test('it lets pass what the site keeps, and still flags what the rows lack', async () => {
  const { policy, caught, falseAlarms, withoutPolicy } = await tunePolicy(site(1200, 1), 0.05, judge);
  expect(policy).toMatchObject({ profanity: false, insult: expect.any(Number), threat: expect.any(Number) });
  expect(flags(policy, { learned: [0.95, 0, 0, 0.95, 0] })).toBe(true);
  expect(caught.rate).toBeGreaterThan(0.85);
  expect(falseAlarms.interval[1]).toBeLessThan(withoutPolicy.falseAlarms.interval[0]);
});

test('rates come from texts that were not tuned on, whatever the order and the copies', async () => {
  const rows = site(300, 2);
  const calls = [];
  const tuned = await tunePolicy(rows, 0.05, (some, policy) => {
    calls.push(some.map(({ text }) => text));
    return judge(some, policy);
  });
  const [tuning, removed, kept] = calls;
  expect(new Set([...tuning, ...removed, ...kept]).size).toBe(300);
  expect([tuning.length, tuned.caught.of, tuned.falseAlarms.of]).toEqual([200, 25, 75]);
  expect(tuned.falseAlarms.count).toBe(kept.filter((text) => flags(tuned.policy, rows[text])).length);
  const copies = rows.map((row) => ({ ...row, text: `${row.text}!` }));
  expect(await tunePolicy([...copies, ...rows].reverse(), 0.05, judge)).toEqual(tuned);
});

test('too few rows get the numbers that are needed, and those are enough', async () => {
  const rows = site(1000, 3);
  const some = (kept, removed) =>
    [kept, removed].flatMap((count, kind) => rows.filter((row) => +row.removed === kind).slice(0, count));
  await expect(tunePolicy(some(749, 30), 0.01, judge)).rejects.toThrow(/750 kept comments and 30 removed.*749 and 30/);
  await expect(tunePolicy(some(750, 29), 0.01, judge)).rejects.toThrow(/too few rows/);
  expect((await tunePolicy(some(750, 30), 0.01, judge)).tunedOn).toEqual({ kept: 500, removed: 20 });
});

test("the block list's false alarms count", () => {
  const blocking = (count) => site(400, 4).map((row, i) => ({ ...row, blocked: !row.removed && i < count }));
  const alarms = (rows, policy) => rows.filter((row) => !row.removed && (row.blocked || flags(policy, row))).length;
  expect(alarms(blocking(16), fitPolicy(blocking(16), 0.05))).toBe(12);
  expect(() => fitPolicy(blocking(40), 0.05)).toThrow(/--block alone flags 30 of 300/);
});
