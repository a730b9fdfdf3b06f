// What the transformer suites share: a batch of a set shape, and a model that is ready to take steps on it.
import { type Backend, pipeline, softmaxHead, tokenize } from '../src/index.js';
import { seededRandom } from '../src/kernels/random.js';
import { transformer } from '../src/neural.js';
import { Optimizer } from '../src/pipeline/training/optimizer.js';
import { parseSettings } from '../src/pipeline/training/settings.js';
import type { Example } from '../src/spans/types.js';
import type { TagScores } from '../src/steps/heads/viterbi.js';

/** Each is one subword in BERT's vocabularies. */
const WORDS = 'you are a fool and he is not so nice to the people who live in this old town'.split(' ');

/** Texts that each have this many subwords, the two special ones included. The first word is a span. */
export function batchOf(subwords: number, texts = 8): Example[] {
  const random = seededRandom(subwords);
  return Array.from({ length: texts }, () => {
    const words = Array.from({ length: subwords - 2 }, () => WORDS[Math.floor(random() * WORDS.length)]);
    return { text: words.join(' '), spans: [{ start: 0, end: words[0].length }] };
  });
}

export const tagger = (model: string, backend: Backend) =>
  pipeline().embed(transformer(model)).head(softmaxHead()).backend(backend).build();

/** `step` fine-tunes once, with dropout, clipping and AdamW. It returns the logits that the model started from. */
export async function fineTuner(name: string, backend: Backend, examples: Example[]) {
  const model = await tagger(name, backend);
  // This reads the weights, and changes none.
  await model.train(examples.slice(0, 1), { epochs: 1, learningRate: 0 });
  const { network } = model;
  const ready = await network.prepare(examples.map(({ text }) => ({ text, tokens: tokenize(text) })));
  const batch = ready.map((one, i) => ({
    ...one,
    targets: [{ target: network.heads[0].target(one.document, [{ spans: examples[i].spans, weight: 1 }]) }],
  }));
  const logits = ((await network.outputs(ready)) as TagScores[]).map(({ emissions }) => emissions.data);
  const settings = parseSettings('bench', { optimizer: 'adamw', learningRate: 5e-5 });
  const optimizer = new Optimizer(network.parameters, settings);
  let steps = 0;
  async function step(): Promise<Float32Array[]> {
    await network.learn(batch, seededRandom(++steps));
    await optimizer.update(steps, batch.length, 1);
    return logits;
  }
  return { network, ready, step };
}
