import { describe, expect, test } from 'vitest';
import { Optimizer } from '../../src/pipeline/training/optimizer.js';
import { rateFactor, stopsEarly } from '../../src/pipeline/training/schedule.js';
import { parseSettings } from '../../src/pipeline/training/settings.js';
import { Parameter } from '../../src/steps/parameter.js';
import torch from './fixtures/optimizers.json';

const table = (name = 'table') => new Parameter(name, Float32Array.from(torch.start), [3, 7], name, true);
const settings = (options) => parseSettings('test', options);

describe.each(Object.keys(torch.results))('%s', (optimizer) => {
  const byRows = (parameter, gradient, rows) => {
    for (const row of rows) parameter.addRowGradient(row, gradient, 7 * row);
  };

  test.each([
    ['whole', (parameter, gradient) => parameter.addGradient(gradient, 2)],
    ['by rows', (parameter, gradient) => byRows(parameter, gradient, [2, 0, 1, 0, 1, 2])],
    [
      'both ways',
      (parameter, gradient) => {
        byRows(parameter, gradient, [2, 0]);
        parameter.addGradient(gradient);
        byRows(parameter, gradient, [1]);
      },
    ],
  ])('agrees with PyTorch on the mean of two gradients, added %s', (_, addTwice) => {
    const parameter = table();
    const rule = new Optimizer([parameter], settings({ optimizer, learningRate: 0.05, weightDecay: 0.1 }));
    for (const [step, gradient] of torch.gradients.entries()) {
      addTwice(parameter, Float32Array.from(gradient));
      rule.update(step + 1, 2, 1);
    }
    for (const [i, expected] of torch.results[optimizer].entries()) expect(parameter.data[i]).toBeCloseTo(expected, 5);
  });

  test('touches only the rows used', () => {
    const parameter = table();
    const rule = new Optimizer([parameter], settings({ optimizer, learningRate: 0.05, weightDecay: 0.1 }));
    byRows(parameter, Float32Array.from(torch.gradients[0]), [0]);
    rule.update(1, 1, 1);
    const before = parameter.data.slice();
    byRows(parameter, Float32Array.from(torch.gradients[0]), [1]);
    rule.update(2, 1, 1);
    expect([...before].map((value, i) => value !== parameter.data[i])).toEqual(
      [...before.keys()].map((i) => i >= 7 && i < 14),
    );
  });
});

test('each group has its own rate', () => {
  const parameters = [table('a'), table('b')];
  for (const parameter of parameters) parameter.addGradient(new Float32Array(21).fill(1));
  new Optimizer(parameters, settings({ optimizer: 'sgd', clip: 0, learningRate: 1, groupRates: { b: 0.25 } })).update(
    1,
    1,
    0.5,
  );
  expect(parameters.map(({ data }) => torch.start[0] - data[0])).toEqual([
    expect.closeTo(0.5, 5),
    expect.closeTo(0.125, 5),
  ]);
});

describe('schedules', () => {
  const history = (gains) => [...gains].map((gain) => ({ best: gain === '+', dev: {} }));
  const factors = (schedule) => [0, 1, 2, 3, 4, 5].map((step) => rateFactor(settings({ schedule }), [], step, 6));

  test('warm-up with linear decay, and step decay', () => {
    expect(factors({ name: 'linear', warmup: 0.34 })).toEqual([0.5, 1, 1, 0.75, 0.5, 0.25]);
    expect(factors({ name: 'step', factor: 0.5, every: 2 })).toEqual([1, 1, 0.5, 0.5, 0.25, 0.25]);
  });

  test('a plateau halves the rate after each four epochs without a gain, and ends the run below the minimum', () => {
    const plateau = settings({ learningRate: 3e-4, schedule: { name: 'plateau' } });
    const runs = ['+---', '+----', '+---+---', '+----+---', '+--------'].map(history);
    expect(runs.map((run) => rateFactor(plateau, run, 0, 0))).toEqual([1, 0.5, 1, 0.5, 0.25]);
    expect(runs.map((run) => stopsEarly(plateau, run))).toEqual([false, false, false, false, true]);
  });

  test('without a dev set, a gain is a lower loss', () => {
    const epochs = [3, 2, 2.5, 2, 1, 1].map((loss) => ({ best: true, loss }));
    const soFar = epochs.map((_, i) => epochs.slice(0, i + 1));
    const plateau = settings({ schedule: { name: 'plateau', patience: 2 } });
    expect(soFar.map((run) => rateFactor(plateau, run, 0, 0))).toEqual([1, 1, 1, 0.5, 0.5, 0.5]);
    expect(soFar.findIndex((run) => stopsEarly(settings({ patience: 2 }), run))).toBe(3);
  });
});
