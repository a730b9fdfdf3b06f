import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDataset } from '../../../src/datasets/read.js';
import { verdict } from '../../../src/display/format.js';
import { scoreSpans } from '../../../src/metrics/index.js';
import { lineChart, ticks } from '../../../src/research/report/chart.js';
import { compareSpans } from '../../../src/research/report/compare.js';
import { curveFromModel, holdGold, scoreSystem } from '../../../src/research/report/systems.js';
import { curveFromScores } from '../../../src/research/report/threshold.js';
import { readTrainingLog } from '../../../src/research/report/training-log.js';
import { wordErrors } from '../../../src/research/report/words.js';
import { openSystem } from '../../../src/storage/open.js';
import { root, scratchFolder } from '../../support/environment.js';

const span = fc.tuple(fc.nat(8), fc.nat(8)).map(([a, b]) => ({ start: Math.min(a, b), end: Math.max(a, b) }));
const spans = fc.array(span, { maxLength: 4 });
const at = (start, end, score?) => ({ start, end, score });

test('each character gets the outcome that its spans give it, in the fewest runs', () => {
  const withLabel = fc.tuple(span, fc.constantFrom(undefined, 'a', 'b', 'c'));
  const labelled = fc.array(
    withLabel.map(([range, label]) => ({ ...range, label })),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(labelled, labelled, (gold, predicted) => {
      const runs = compareSpans(8, gold, predicted);
      const covers = (list, i) => list.some(({ start, end }) => i >= start && i < end);
      const expected = Array.from({ length: 8 }, (_, i) => {
        const count = (list, name) => list.filter((one) => one.label === name && covers([one], i)).length;
        const surplus = ['a', 'b', 'c'].map((name) => count(gold, name) - count(predicted, name));
        if (Math.max(...surplus) > 0 && Math.min(...surplus) < 0) return 'mislabelled';
        if (covers(gold, i)) return covers(predicted, i) ? 'found' : 'missed';
        return covers(predicted, i) ? 'wrong' : 'plain';
      });
      expect(runs.flatMap(({ start, end, outcome }) => Array(end - start).fill(outcome))).toEqual(expected);
      expect(runs.length).toBe(expected.filter((outcome, i) => outcome !== expected[i - 1]).length);
    }),
  );
});

test('words are counted in any letter case, and ranked by the F1 that they cost', () => {
  const gold = [
    { text: 'the clown, the end', spans: [at(0, 18)] },
    { text: 'Fool', spans: [at(0, 4)] },
    { text: 'a fool', spans: [at(2, 6)] },
    { text: 'silly hat', spans: [] },
  ];
  const predicted = [[], [], [at(2, 6)], [at(0, 3)]];
  const { missed, wrong } = wordErrors(gold, predicted, scoreSystem('', gold, predicted).f1s, 2);
  expect(missed).toEqual([
    { word: 'fool', errors: 1, outOf: 2, cost: 1, posts: [1] },
    { word: 'the', errors: 2, outOf: 2, cost: 0.5, posts: [0] },
  ]);
  expect(wrong).toEqual([{ word: 'silly', errors: 1, outOf: 1, cost: 1, posts: [3] }]);
});

describe('the threshold curve', () => {
  const gold = [{ text: 'big fool', spans: [at(4, 8)] }];

  test('of a file is the score of the spans that reach each threshold', () => {
    const scored = fc.array(fc.tuple(span, fc.nat(20)).map(([range, n]) => ({ ...range, score: n / 20 })));
    fc.assert(
      fc.property(fc.array(fc.tuple(spans, scored), { minLength: 1, maxLength: 3 }), (posts) => {
        const examples = posts.map(([spans]) => ({ text: 'abcdefgh', spans }));
        const predicted = posts.map(([, found]) => found);
        const { points } = curveFromScores(examples, predicted);
        expect(points.length).toBe(predicted.flat().length > 0 ? 19 : 0);
        for (const { threshold, ...scores } of points) {
          const kept = predicted.map((found) => found.filter(({ score }) => score >= threshold));
          expect(scoreSpans(examples, kept)).toMatchObject(scores);
        }
      }),
      { numRuns: 30 },
    );
  });

  test.each([
    [[], 'predicts no spans'],
    [[at(0, 3)], 'the file’s spans have no score'],
    [[at(0, 3, 0.5), at(4, 8, 7.2)], '1 of the file’s 2 spans have no score from 0 to 1'],
  ])('of %j is left out with the reason', (predicted, reason) => {
    expect(curveFromScores(gold, [predicted])).toEqual({ points: [], note: expect.stringContaining(reason) });
  });

  test.each([
    {},
    { policy: { insult: false, threat: 0.2 } },
    { gate: 0.6 },
    { rule: 'threshold', assumeToxic: true },
    { block: '["article"]', allow: '["stupid"]', markup: 'html' },
    { model: Array(2).fill(join(root, 'models/embedded')), combine: 'vote' },
  ])('of a system with %j has the score that each threshold gives it', async (choice) => {
    const posts = await readDataset(join(root, 'examples/comments.csv'));
    const { points } = await curveFromModel(choice, posts, () => {});
    const chosen = [0, 5, 11, 18].map((i) => points[i]);
    for (const { threshold, f1 } of chosen) {
      expect(f1).toBeCloseTo((await (await openSystem({ ...choice, threshold })).evaluate(posts)).f1, 12);
    }
  });
});

test.each(
  [
    ['a', 'line 100001: a report or a comparison is limited to 100000 posts'],
    ['a'.repeat(4_000_000), 'line 8: a report or a comparison is limited to 30000000 characters'],
  ].map(([text, message]) => ({ text, message })),
)('endless gold is refused: $message', async ({ text, message }) => {
  function* rows() {
    for (let line = 1; ; line++) yield { text, place: `line ${line}` };
  }
  await expect(holdGold(rows())).rejects.toThrow(message);
});

test('a system is ahead only when the interval leaves out 0', () => {
  const say = (low, high) => verdict({ difference: (low + high) / 2, interval: [low, high], pValue: 0 }).split(' ')[0];
  expect([say(0.1, 0.2), say(-0.2, -0.1), say(-0.1, 0.3), say(0, 0)]).toEqual(['A', 'B', 'Neither', 'Neither']);
});

describe('charts', () => {
  test('an axis covers its values in a few steps', () => {
    const value = fc.oneof(
      fc.double({ min: 0, max: 1, noNaN: true }),
      fc.double({ min: -1e30, max: 1e30, noNaN: true }),
    );
    fc.assert(
      fc.property(value, value, (a, b) => {
        const [low, high] = [Math.min(a, b), Math.max(a, b)];
        const axis = ticks(low, high);
        const slack = (axis[1] - axis[0]) / 1000;
        expect(slack).toBeGreaterThan(0);
        expect(axis.length).toBeLessThan(9);
        expect(axis[0] - slack <= low && axis.at(-1) + slack >= high).toBe(true);
      }),
    );
  });

  test('points lie where their values put them, and a missing one breaks the line', () => {
    const draw = (values) =>
      lineChart({ title: '', x: { name: '', values: values.map((_, i) => i + 1) }, series: [{ name: '', values }] });
    expect(draw([5, 4, undefined, 1, 0]).source).toContain('d="M0 0L25 20M75 80L100 100"');
    expect(draw([3]).source).toContain('<circle cx="50%" cy="50%"');
  });
});

describe('a training log', () => {
  const epoch = (epoch, more = {}) => JSON.stringify({ type: 'epoch', epoch, loss: 1, ...more });
  const read = (text) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'log.jsonl'), text);
    return readTrainingLog(folder);
  };

  test('may have a BOM, any line ends, empty lines and a loss that diverged', async () => {
    const { epochs } = await read(
      `\ufeff{"type":"start"}\r\n\r\n${epoch(1, { dev: { f1: 0.5 } })}\r${epoch(2, { loss: null })}`,
    );
    expect(epochs).toEqual([
      { epoch: 1, loss: 1, dev: { f1: 0.5 } },
      { epoch: 2, loss: null },
    ]);
  });

  test.each([
    ['', 'holds no finished epoch'],
    [`${epoch(1)}\n{"type":"epo`, 'log.jsonl, line 2: each line must be one JSON object'],
    ['{"text":"hello"}', 'line 1: a training log\'s "type"'],
    [epoch(1, { type: 'Epoch' }), 'but this is "Epoch"'],
    [epoch(1, { dev: { f1: 63 } }), "line 1: an epoch's dev.f1 cannot be 63"],
    [`${epoch(2)}\n${epoch(1)}`, 'line 2: epoch 1 follows epoch 2'],
  ])('%j is refused', async (text, message) => {
    await expect(read(text)).rejects.toThrow(message);
  });
});
