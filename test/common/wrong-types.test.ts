// Calls every export, and every method of what they return, with a wrong type in each argument and in each part of one.
import { inspect } from 'node:util';
import { ToxspanError } from 'toxspan';
import { expect, test } from 'vitest';
import { settle, subjects } from './exports.js';
import { validCalls } from './valid-calls.js';

const WRONG = [
  undefined,
  null,
  true,
  2.5,
  Number.NaN,
  10n,
  'x',
  Symbol('s'),
  () => {},
  {},
  Object.create(null),
  [],
  [null],
];

const isPlain = (value) => value?.constructor === Object;

/** A step or a back end is the caller's own code, which may throw what it likes. */
const isStep = (value) => typeof value.name === 'string';

/** Each copy of `value` in which it, or one part of it down to `depth`, is of another type. Of a list, the first. */
function* spoilt(value, depth, path) {
  for (const wrong of WRONG) {
    if (typeof wrong !== 'string' || typeof value !== 'string') yield [wrong, path, wrong];
  }
  if (depth === 0) return;
  if (Array.isArray(value) && value.length > 0) {
    for (const [part, ...rest] of spoilt(value[0], depth - 1, `${path}[0]`)) yield [value.with(0, part), ...rest];
  } else if (isPlain(value) && !isStep(value)) {
    for (const key of Object.keys(value)) {
      for (const [part, ...rest] of spoilt(value[key], depth - 1, `${path}.${key}`))
        yield [{ ...value, [key]: part }, ...rest];
    }
  }
}

/** A message must show what was given. A file that is missing is no wrong type. */
const isClear = (error) =>
  (error instanceof ToxspanError && !/undefined|\[object /.test(error.message)) || error?.syscall !== undefined;

/** The first raw error or senseless result for each part of each argument. Without a valid call to start from, all arguments are left out. */
async function rawErrors(name, call, length) {
  const valid = validCalls[name];
  // These need a download or a graph, so they end in a clear error.
  if (valid && !['runGrid', 'loadTokenClassifier', 'fetchModel'].includes(name)) await settle(await call(...valid));
  const found = new Map();
  for (let position = 0; position < Math.max(length + 1, valid?.length ?? 0); position++) {
    for (const [argument, path, wrong] of spoilt(valid?.[position], 4, `argument ${position + 1}`)) {
      const args = Object.assign([...(valid ?? [])], { [position]: argument });
      try {
        const result = inspect(await settle(await call(...args)), { depth: 4 });
        if (!Number.isNaN(wrong) && /NaN(?!:)|\[object |[-' ]undefined'/.test(result))
          throw new Error(`it gave ${result}`);
      } catch (error) {
        if (!isClear(error) && !found.has(path)) found.set(path, `${path} = ${inspect(wrong)}: ${error}`);
      }
    }
  }
  return [...found.values()];
}

test.for([...subjects.keys()])('%s', async (name) => {
  expect(await rawErrors(name, ...subjects.get(name))).toEqual([]);
});
