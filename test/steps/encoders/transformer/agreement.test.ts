// Hidden states and gradients against Python's transformers; make_fixtures.py records its results.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { hasPeer } from '../../../../src/common/peers.js';
import { readSafetensors } from '../../../../src/common/safetensors.js';
import { transformer } from '../../../../src/steps/encoders/transformer/step.js';
import { backendFor, build, FAMILIES, fixture, largestGap, needModel, readJson, spaced } from './support.js';

const documents = readJson(fixture('texts.json')).map(spaced);
const options = { layers: 4, pooling: 'mean', dropout: 0 } as const;

describe.each(['plain', 'wasm', 'node'])('on %s', (name) => {
  test.for(FAMILIES)('a tiny %s gives every value and every gradient', async (family, context) => {
    const { run, parameters } = await build(transformer(fixture(family), options), await backendFor(context, name));
    const expected = readSafetensors(readFileSync(fixture(`${family}.expected.safetensors`)));
    const vectors = expected.get('vectors');
    expected.delete('vectors');

    for (const result of [await run(documents), await run(documents, 1)]) {
      expect(result.shape).toEqual(vectors.shape);
      expect(largestGap(result.data, vectors.data)).toBeLessThan(1e-4);
    }
    expect([...parameters.keys()].sort()).toEqual([...expected.keys()].sort());
    for (const [key, { data }] of expected)
      expect(largestGap(parameters.get(key).gradient, data), key).toBeLessThan(1e-5);
  });
});

test.for(Object.entries(readJson(fixture('real.json'))))('%s agrees', async ([model, expected], context) => {
  needModel(context, model);
  // The tiny models have shown that the back ends agree, and node is far quicker on these.
  const backend = await backendFor(context, hasPeer('@tensorflow/tfjs-node') ? 'node' : 'plain');
  const { run, parameters } = await build(transformer(model, options), backend);
  const { data } = await run(documents, 1);

  const sample = data.filter((_, i) => i % expected.sampleEvery === 0);
  // ModernBERT's inner states are not normalised, and have tens where the others have ones.
  const unit = Math.max(1, Math.hypot(...expected.vectors) / Math.sqrt(expected.vectors.length));
  expect(largestGap(sample, expected.vectors)).toBeLessThan(1e-4 * unit);
  expect([...parameters.keys()].sort()).toEqual(Object.keys(expected.gradients).sort());
  for (const [key, [place, largest, norm]] of Object.entries(expected.gradients)) {
    const { gradient } = parameters.get(key);
    let squares = 0;
    for (let i = 0; i < gradient.length; i++) squares += gradient[i] ** 2;
    // The fixture is float64, and ALBERT's gradients are large, so the bound is relative above 1.
    expect(Math.abs(gradient[place] - largest), key).toBeLessThan(1e-4 * Math.max(1, Math.abs(largest)));
    expect(Math.abs(Math.sqrt(squares) - norm), key).toBeLessThan(1e-4 * Math.max(1, norm));
  }
});
