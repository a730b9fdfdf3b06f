// For tests that count tensors. The count is the whole process's, and falls whenever an earlier test's model is collected.
import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect } from 'vitest';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** The count, once the models that nobody holds have freed their tensors. */
export async function afterCollection(count) {
  const before = count();
  collectGarbage();
  await setTimeout(20);
  return count() < before ? afterCollection(count) : before;
}

/** Trains the model, and expects no step to end with more tensors than the step before it. */
export async function trainWithoutLeaks(model, examples, options, count) {
  const counts = [];
  await model.train(examples, { ...options, onProgress: ({ type }) => type === 'step' && counts.push(count()) });
  expect(counts).toHaveLength(options.epochs * Math.ceil(examples.length / options.batchSize));
  expect(counts).toEqual(counts.toSorted((a, b) => b - a));
}
