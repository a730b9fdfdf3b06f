// MiniLM-L6 as int8 on the plain back end, against ONNX Runtime on the int8 graph, each on one thread. Both sides
// tokenize; we also pool, run a head and decode spans. The row on loading needs `npm run build`.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { loadBackend } from '../../src/backends/load.js';
import { plainOn } from '../../src/backends/plain.js';
import { mean } from '../../src/common/mean.js';
import { type HeadModule, type Model, tokenize } from '../../src/index.js';
import { hasByteDot } from '../../src/kernels/byte-dot.js';
import { binary } from '../../src/kernels/matrices-relaxed.generated.js';
import { type KernelName, MatrixHeap } from '../../src/kernels/matrix-heap.js';
import { instantiate } from '../../src/kernels/wasm.js';
import { loadModel, readDataset, saveModel } from '../../src/node.js';
import type { Plan } from '../../src/preprocess/subwords/windows.js';
import { tagger } from '../fine-tuning.js';
import { assertClose, compare, dataFile, graphFolder, needPeers, report, skip } from '../harness.js';
import { figure, markdown } from '../report.js';

const GRAPH = 'onnx/model_quantized.onnx';
const WIDTH = 384;
const peerModule = new URL('../peers/encoder.mjs', import.meta.url);
const built = new URL('../../dist/node.js', import.meta.url);

needPeers();
const examples = (await readDataset(dataFile('semeval2021/tsd_train.csv'))).slice(0, 64);
const texts = examples.map(({ text }) => text);
const folder = await graphFolder('Xenova/all-MiniLM-L6-v2', GRAPH);

const floats = await tagger('sentence-transformers/all-MiniLM-L6-v2', await loadBackend('plain'));
// This reads the weights, and changes none.
await floats.train(examples.slice(0, 1), { epochs: 1, learningRate: 0 });
for (const precision of ['float32', 'int8'] as const) await saveModel(floats, join(folder, precision), { precision });
const model = await loadModel(join(folder, 'int8'), { backend: 'plain' });

async function oneByOne<T>(run: (text: string) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (const text of texts) results.push(await run(text));
  return results;
}

const vectorAt = (data: Float32Array, row: number): Float32Array => data.subarray(row * WIDTH, (row + 1) * WIDTH);

/** Each word's vector, and where its first subword stands among the peer's, which begin with [CLS]. */
async function wordsOf({ network }: Model, text: string): Promise<{ vector: Float32Array; row: number }[]> {
  const passOn = { forward: ({ input }) => input, outputs: ({ data }, _lengths): unknown[] => [data] } as HeadModule;
  const tokens = tokenize(text);
  const ready = await network.prepare([{ text, tokens }]);
  const [[data]] = network.outputsOf([passOn], ready) as Float32Array[][];
  const { ranges } = ready[0].prepared[0] as Plan;
  return tokens.map((_, word) => ({ vector: vectorAt(data, word), row: ranges[2 * word] + 1 }));
}

const dot = (a: Float32Array, b: Float32Array): number => a.reduce((sum, value, i) => sum + value * b[i], 0);
const cosine = (a: Float32Array, b: Float32Array): number => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

const ours = await oneByOne((text) => wordsOf(model, text));
const exact = await oneByOne((text) => wordsOf(floats, text));

/** Of each text, the mean cosine between its words' vectors and the peer's. */
const likeness = (words: typeof ours, theirs: Float32Array[]): number[] =>
  theirs.map((data, text) => mean(words[text].map(({ vector, row }) => cosine(vector, vectorAt(data, row)))));

function agree(_spans: unknown, theirs: Float32Array[]): string {
  const least = Math.min(...likeness(ours, theirs));
  if (!(least > 0.95)) throw new Error(`a text's vectors have a mean cosine of only ${least} with the peer's`);
  const own = ours.map((words, text) => mean(words.map(({ vector }, i) => cosine(vector, exact[text][i].vector))));
  return `cosine with float32: ${mean(own).toFixed(4)}, against ${mean(likeness(exact, theirs)).toFixed(4)}`;
}

const { openEncoder } = await import(peerModule.href);
const work = `MiniLM-L6 as int8, ${texts.length} posts one by one`;
const time = async (title: { work: string; peer: string; goal?: number }, own: Model): Promise<void> => {
  const encode = await openEncoder(title.peer, folder, GRAPH);
  await compare({
    ...title,
    rounds: 7,
    ours: () => oneByOne((text) => own.predict([text])),
    theirs: () => oneByOne<Float32Array>(encode),
    agree,
  });
};
await time({ work, peer: 'onnxruntime-web', goal: 1.6 }, model);
await time({ work, peer: 'onnxruntime-node' }, model);

// Where the processor has no 8-bit dot product, this is the build that toxspan passes over.
const forced = { work: `${work}, with relaxed SIMD${hasByteDot() ? '' : ' forced'}`, peer: 'onnxruntime-node' };
const relaxed = instantiate<KernelName>(binary);
if (relaxed) {
  const other = await loadModel(join(folder, 'int8'), { backend: plainOn(new MatrixHeap(relaxed)) });
  assertClose(
    (await wordsOf(other, texts[0])).map(({ vector }) => vector),
    ours[0].map(({ vector }) => vector),
    0,
  );
  await time(forced, other);
} else skip(forced, 'needs Node 22');

const loading = { work: 'MiniLM-L6 as int8, import, load and first result', peer: 'onnxruntime-web', goal: 4 };
const literal = JSON.stringify;
if (existsSync(built)) {
  const chances = (await model.probabilities([texts[0]]))[0].map(({ score }) => score);
  await compare({
    ...loading,
    rounds: 11,
    ours: {
      fresh: `const { loadModel } = await import(${literal(built)});
        const model = await loadModel(${literal(join(folder, 'int8'))}, { backend: 'plain' });
        return (await model.probabilities([${literal(texts[0])}]))[0].map(({ score }) => score);`,
    },
    theirs: {
      fresh: `const { openEncoder } = await import(${literal(peerModule)});
        const encode = await openEncoder(...${literal([loading.peer, folder, GRAPH])});
        return Array.from(await encode(${literal(texts[0])}));`,
    },
    agree(first: number[], theirs: number[]) {
      assertClose(first, chances, 1e-5);
      agree(first, [Float32Array.from(theirs)]);
    },
  });
} else skip(loading, 'needs npm run build');

const megabytes = (...path: string[]): number => statSync(join(folder, ...path)).size / 1e6;
const sizes = {
  'weights.safetensors': (precision: string) => megabytes(precision, 'weights.safetensors'),
  'The whole folder': (precision: string) =>
    readdirSync(join(folder, precision)).reduce((sum, name) => sum + megabytes(precision, name), 0),
};
const rows = Object.entries(sizes).map(([name, sizeOf]) => {
  const [large, small] = ['float32', 'int8'].map(sizeOf);
  return [name, figure(large), figure(small), `${figure((100 * small) / large)}%`];
});
rows.push([GRAPH, '', figure(megabytes(GRAPH)), '']);
report({ table: markdown(['MiniLM-L6', 'float32, MB', 'int8, MB', 'Share'], rows) });
