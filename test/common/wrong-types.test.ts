// Calls every export, and every method of what they return, with a wrong type in each argument and in each part of one.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import * as tf from '@tensorflow/tfjs';
import { ToxspanError } from 'toxspan';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { root, scratchFolder } from '../support/environment.js';
import { objects, validCalls } from './valid-calls.js';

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

/** Some results put their work off: a builder until it builds, a generator until it is read. */
async function settle(result) {
  if (result instanceof objects.PipelineBuilder.constructor) return void (await result.build());
  if (!result?.[Symbol.asyncIterator]) return result;
  const items = [];
  for await (const item of result) items.push(item);
  return items;
}

/** A file that is missing is no wrong type. */
const isClear = (error) => error instanceof ToxspanError || error?.syscall !== undefined;

/** The first raw error or senseless result for each part of each argument. Without a valid call to start from, all arguments are left out. */
async function rawErrors(name, call, length) {
  const valid = validCalls[name];
  // These two need a download or a graph, so they end in a clear error.
  if (valid && !['runGrid', 'loadTokenClassifier'].includes(name)) await settle(await call(...valid));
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

/** All but those that only TensorFlow.js calls. */
function methodsOf(object) {
  const names = new Set();
  for (
    let own = object;
    own !== Object.prototype && own !== tf.layers.Layer.prototype;
    own = Object.getPrototypeOf(own)
  ) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(own))) {
      const ofLayer =
        object instanceof tf.layers.Layer &&
        (own !== Object.getPrototypeOf(object) || name in tf.layers.Layer.prototype || /^create/.test(name));
      if (typeof value === 'function' && name !== 'constructor' && !ofLayer) names.add(name);
    }
  }
  return [...names];
}

const subjects = new Map();
for (const entry of Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).exports)) {
  if (entry.endsWith('.json')) continue;
  for (const [name, value] of Object.entries(await import(join(root, 'src', `${entry.slice(2) || 'index'}.ts`)))) {
    if (typeof value !== 'function' || value.prototype instanceof Error) continue;
    const isClass = /^class\b/.test(`${value}`);
    subjects.set(name, [isClass ? (...args) => new value(...args) : value, value.length]);
    if (isClass && !objects[name] && !(value.prototype instanceof tf.layers.Layer))
      throw new Error(`add a ${name} to objects`);
  }
}
for (const [kind, object] of Object.entries(objects)) {
  for (const name of methodsOf(object))
    subjects.set(`${kind}.${name}`, [(...args) => object[name](...args), object[name].length]);
}

// A wrong argument may act as a path, or leave a default that downloads.
beforeEach(() => {
  const folder = scratchFolder();
  cpSync(join(root, 'test/storage/fixtures/format-1'), folder, { recursive: true });
  writeFileSync(join(folder, 'predicted.jsonl'), '{"spans": []}\n');
  process.chdir(folder);
  for (const name of ['HOME', 'XDG_CACHE_HOME', 'HF_HOME', 'TOXSPAN_DATA']) vi.stubEnv(name, folder);
  const offline = () => {
    throw new ToxspanError('there is no network in this test');
  };
  vi.stubGlobal('fetch', async () => offline());
  vi.spyOn(Socket.prototype, 'connect').mockImplementation(offline);
});
afterEach(() => process.chdir(root));

test.for([...subjects.keys()])('%s', async (name) => {
  expect(await rawErrors(name, ...subjects.get(name))).toEqual([]);
});
