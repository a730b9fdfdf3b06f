import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Crf } from '../../src/crf/index.js';
import { describeTwins } from '../kernels/twins.js';
import { enumerate, expectClose, logSum, problems, solvable, sum } from './enumerate.js';

const cases = fc.sample(solvable, 400).map((problem, index) => ({ ...problem, index, crf: new Crf(problem.options) }));
const probabilityThat = (paths, holds) => sum(paths.filter(holds).map(({ probability }) => probability));

/** Expected counts among `paths`, laid out as the gradients are. */
function counts(paths, length, size) {
  const total = logSum(paths.map(({ score }) => score));
  const [emissions, transitions] = [length, size].map((rows) => new Array(rows * size).fill(0));
  for (const { path, score } of paths) {
    path.forEach((tag, t) => {
      emissions[t * size + tag] += Math.exp(score - total);
      if (t) transitions[path[t - 1] * size + tag] += Math.exp(score - total);
    });
  }
  return { total, emissions, transitions, start: emissions.slice(0, size), end: emissions.slice(-size) };
}

function expectLoss({ crf, emissions, paths }, targets, goldPaths) {
  const [model, gold] = [paths, goldPaths].map((among) => counts(among, emissions.length, crf.tags.length));
  const { loss, gradients } = crf.loss(emissions, targets);
  expectClose(loss, model.total - gold.total);
  for (const name in gradients)
    expectClose(
      gradients[name].data,
      model[name].map((count, at) => count - gold[name][at]),
    );
}

describeTwins('Crf against every path', () => {
  test('log partition, likelihood and marginals', () => {
    for (const { crf, emissions, paths, logPartition, index } of cases) {
      const { path, score } = paths[index % paths.length];
      expectClose(crf.logPartition(emissions), logPartition);
      expectClose(crf.logLikelihood(emissions, path), score - logPartition);
      expectClose(crf.marginals(emissions).data, counts(paths, emissions.length, crf.tags.length).emissions);
    }
  });

  test('Viterbi and n-best', () => {
    for (const { crf, emissions, paths, index } of cases) {
      const scores = new Map(paths.map(({ path, score }) => [`${path}`, score]));
      const n = [1, 2, 7, 40, Infinity][index % 5];
      const best = crf.nBest(emissions, n);
      const expected = paths.slice(0, n).map(({ score }) => score);
      expectClose(
        best.map(({ score }) => score),
        expected,
      );
      expectClose(
        best.map(({ path }) => scores.get(`${path}`)),
        expected,
      );
      expect(new Set(best.map(({ path }) => `${path}`)).size).toBe(expected.length);
      expect(crf.viterbi(emissions)).toEqual(best[0]);
    }
  });

  test('loss and gradients of a gold path', () => {
    for (const problem of cases) {
      const gold = problem.paths[problem.index % problem.paths.length];
      expectLoss(problem, gold.path, [gold]);
    }
  });

  test('loss and gradients of partial labels', () => {
    for (const problem of cases) {
      const { paths, index } = problem;
      const [a, b] = [index, 7 * index + 1].map((at) => paths[at % paths.length].path);
      const targets = a.map((tag, t) => [[tag, b[t], 0], tag, new Set([tag, b[t]])][t % 3]);
      const allows = (target, tag) => (typeof target === 'number' ? target === tag : [...target].includes(tag));
      expectLoss(
        problem,
        targets,
        paths.filter(({ path }) => path.every((tag, t) => allows(targets[t], tag))),
      );
    }
  });

  test('gradients equal finite differences', () => {
    for (const { crf, options, emissions, paths } of cases.filter(({ crf }) => crf.tags.length <= 5).slice(0, 40)) {
      const { path } = paths.at(-1);
      const { gradients } = crf.loss(emissions, path);
      for (const [name, value] of Object.entries({
        emissions,
        transitions: options.transitions,
        start: options.start,
        end: options.end,
      })) {
        const nudged = (at, step) => {
          const scores = { data: value.flat().map((x, i) => (i === at ? x + step : x)), shape: gradients[name].shape };
          return (
            name === 'emissions' ? crf.loss(scores, path) : crf.withWeights({ [name]: scores }).loss(emissions, path)
          ).loss;
        };
        expectClose(
          gradients[name].data,
          value.flat().map((_, at) => (nudged(at, 1e-3) - nudged(at, -1e-3)) / 2e-3),
          1e-6,
        );
      }
    }
  });

  test('a sequence without a possible path is an error', () => {
    const hopeless = fc.sample(problems, 400).filter(({ paths }) => paths.length === 0);
    expect(hopeless.length).toBeGreaterThan(0);
    for (const { options, emissions } of hopeless) {
      for (const method of ['viterbi', 'logPartition', 'marginals', 'entropy']) {
        expect(() => new Crf(options)[method](emissions)).toThrow(/no path is possible.* at position \d/);
      }
    }
  });

  test('entropy equals that of the enumerated paths', () => {
    for (const { crf, emissions, paths, logPartition } of cases) {
      expectClose(
        crf.entropy(emissions),
        sum(paths.map(({ probability, score }) => probability * (logPartition - score))),
      );
    }
  });

  test("a span's probability is that of the paths that hold exactly it", () => {
    for (const { crf, emissions, paths } of cases.filter(({ crf }) => crf.scheme)) {
      const labels = crf.tags.includes('I') ? [undefined] : [undefined, 'x', 'y'];
      const spans = emissions.flatMap((_, startToken) =>
        emissions
          .slice(startToken)
          .flatMap((_, more) => labels.map((label) => ({ startToken, endToken: startToken + more + 1, label }))),
      );
      const same = (a) => (b) =>
        a.startToken === b.startToken && a.endToken === b.endToken && (!a.label || a.label === b.label);
      const expected = spans.map((span) => probabilityThat(paths, (path) => path.spans.some(same(span))));
      expectClose(crf.spanProbabilities(emissions, spans), expected);
      expectClose(crf.spanProbability(emissions, spans[0]), expected[0]);
    }
  });
});

test('samples are possible paths, come with their probabilities, and follow the seed', () => {
  const count = 2000;
  for (const { crf, emissions, paths, index } of cases.slice(0, 80)) {
    const tally = new Map(paths.map(({ path }) => [`${path}`, 0]));
    for (const path of crf.sample(emissions, { seed: index, count })) tally.set(`${path}`, tally.get(`${path}`) + 1);
    expect(tally.size).toBe(paths.length);
    for (const { path, probability } of paths.slice(0, 20)) {
      expect(Math.abs(tally.get(`${path}`) - count * probability)).toBeLessThan(5 * Math.sqrt(count * probability) + 3);
    }
  }
  const draw = (seed) => new Crf({ tags: ['a', 'b'] }).sample(new Array(40).fill([0, 0]), { seed });
  expect(draw(1)).toEqual(draw(1));
  expect(draw(1)).not.toEqual(draw(2));
});

describeTwins('a path that underflows and later dominates', () => {
  // Tags never change, and no single score is extreme: only the running product leaves float range.
  const options = {
    tags: ['a', 'b'],
    transitions: [
      [0, -Infinity],
      [-Infinity, 0],
    ],
    start: [0, 0],
    end: [0, 0],
  };

  test.each([1, 2, 3, 5, 6])('after %i steps down', (steps) => {
    const emissions = [...new Array(steps).fill([0, -150]), ...new Array(steps + 1).fill([-150, 0])];
    const crf = new Crf(options);
    expectClose(crf.logPartition(emissions), enumerate(options, emissions).logPartition);
    expectClose(
      crf.marginals(emissions).data,
      emissions.flatMap(() => [0, 1]),
    );
  });

  test('an unreachable tag with ever better scores does no harm', () => {
    const crf = new Crf({ ...options, start: [0, -Infinity] });
    const emissions = new Array(20).fill([-150, 0]);
    expectClose(
      crf.marginals(emissions).data,
      emissions.flatMap(() => [1, 0]),
    );
  });
});
