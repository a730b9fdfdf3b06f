// Runs the transformer step alone, and finds the models that tests use.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getHFHubCachePath, getRepoFolderName } from '@huggingface/hub';
import { loadBackend } from '../../../../src/backends/load.js';
import { hasPeer } from '../../../../src/common/peers.js';
import { seededRandom } from '../../../../src/kernels/random.js';
import { Parameter } from '../../../../src/steps/parameter.js';
import { need } from '../../../support/environment.js';

export const FAMILIES = ['bert', 'roberta', 'xlm-roberta', 'albert', 'xlnet', 'distilbert', 'mpnet', 'modernbert'];

export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
export const readJson = (path: string) => JSON.parse(readFileSync(path, 'utf8'));

/** A hub model is used where it is cached already, or where TOXSPAN_REQUIRE asks for models. */
export function needModel(context, name: string) {
  const cached = existsSync(join(getHFHubCachePath(), getRepoFolderName({ type: 'model', name })));
  const wanted = process.env.TOXSPAN_REQUIRE?.split(',').includes('models') ?? false;
  need(context, 'models', cached || wanted, `needs ${name}; set TOXSPAN_REQUIRE=models to download it`);
}

export function needPeer(context, name) {
  const peer = { node: '@tensorflow/tfjs-node', onnx: 'onnxruntime-node' }[name];
  if (peer) need(context, 'native', hasPeer(peer), `needs ${peer}, from test/native`);
}

export function backendFor(context, name) {
  needPeer(context, name);
  return loadBackend(name);
}

/** A text whose words are what white space parts. */
export function spaced(text: string) {
  const tokens = [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => ({
    text: word,
    start: index,
    end: index + word.length,
  }));
  return { text, tokens };
}

/** The fixed weights of the sum whose gradients the fixtures hold. */
export const probe = ({ length }) => Float32Array.from({ length }, (_, i) => Math.sin(i) / Math.sqrt(length));

export async function build(step, backend) {
  const { state, files, weights } = await step.fit([], backend);
  const parameters = new Map<string, Parameter>();
  const parameter = (name, shape, { init, group = step.name, trainable = true } = {} as never) => {
    const data = weights?.get(name)?.data ?? new Float32Array(shape.reduce((a, b) => a * b)).map(() => init?.() ?? 0);
    parameters.set(name, new Parameter(name, data, shape, group, trainable));
    return parameters.get(name);
  };
  const module = step.create({ backend, inputWidth: 0, parameter, state, files });
  /** With a seed it trains, and leaves the gradients of the probe's sum in the parameters. */
  const run = async (documents, seed?: number) => {
    const prepared = await module.prepare(documents);
    const lengths = documents.map(({ tokens }) => tokens.length);
    const training = seed !== undefined;
    const forward = () => module.forward({ prepared, lengths, training, random: seededRandom(seed ?? 0) });
    return backend.run(forward, training ? ({ data }) => probe(data) : undefined);
  };
  return { module, parameters, run };
}

export function largestGap(actual: ArrayLike<number>, expected: ArrayLike<number>) {
  let gap = actual.length === expected.length ? 0 : Infinity;
  for (let i = 0; i < actual.length; i++) gap = Math.max(gap, Math.abs(actual[i] - expected[i]));
  return gap;
}

/** Few enough for a tiny model to learn by heart. */
export const EXAMPLES = ['You are a fool', 'What an idiot he is', 'Thanks for the note', 'That fool is nice'].map(
  (text) => ({
    text,
    spans: [...text.matchAll(/fool|idiot/g)].map(({ 0: word, index }) => ({ start: index, end: index + word.length })),
  }),
);
