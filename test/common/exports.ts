// Every export and every method of what they return, by name, and a scratch folder without a network to call them in.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import * as tf from '@tensorflow/tfjs';
import { ToxspanError } from 'toxspan';
import { afterEach, beforeEach, vi } from 'vitest';
import { root, scratchFolder } from '../support/environment.js';
import { objects } from './valid-calls.js';

// Otherwise the client would wait for its connection, and try again.
vi.mock('undici', async (real) => ({ ...(await real()), fetch: () => globalThis.fetch() }));

/** Some results put their work off: a builder until it builds, a generator until it is read. */
export async function settle(result) {
  if (result instanceof objects.PipelineBuilder.constructor) return void (await result.build());
  if (!result?.[Symbol.asyncIterator]) return result;
  const items = [];
  for await (const item of result) items.push(item);
  return items;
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

export const subjects = new Map();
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
