// What the transformer suites share: a batch of a set shape, and a model that is ready to take steps on it.
import { type BackendName, loadBackend } from '../src/backends/load.js';
import { pipeline, softmaxHead } from '../src/index.js';
import { seededRandom } from '../src/kernels/random.js';
import { transformer } from '../src/neural.js';
import type { Example } from '../src/spans/types.js';

/** Each is one subword in BERT's vocabularies. */
const WORDS = 'you are a fool and he is not so nice to the people who live in this old town'.split(' ');

/** Eight texts that each have this many subwords, the two special ones included. The first word is a span. */
export function batchOf(subwords: number): Example[] {
  const random = seededRandom(subwords);
  return Array.from({ length: 8 }, () => {
    const words = Array.from({ length: subwords - 2 }, () => WORDS[Math.floor(random() * WORDS.length)]);
    return { text: words.join(' '), spans: [{ start: 0, end: words[0].length }] };
  });
}

export async function tagger(model: string, backend: BackendName) {
  return pipeline()
    .embed(transformer(model))
    .head(softmaxHead())
    .backend(await loadBackend(backend))
    .build();
}
