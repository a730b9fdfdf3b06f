// Prediction through ONNX Runtime against transformers.js on the same file. We also pool, run a CRF and decode spans;
// the peer only tokenizes and runs the model.
import { createRequire } from 'node:module';
import { withOnnx } from '../../src/backends/onnx.js';
import { plainBackend } from '../../src/backends/plain.js';
import { fileAccess } from '../../src/common/file-access.js';
import { hasPeer } from '../../src/common/peers.js';
import { crfHead, pipeline, tokenize } from '../../src/index.js';
import { onnxEncoder, readDataset } from '../../src/node.js';
import { assertClose, compare, dataFile, graphFolder, needPeers, Unavailable } from '../harness.js';

const MODEL = 'Xenova/all-MiniLM-L6-v2';
const requirePeer = createRequire(new URL('../peers/package.json', import.meta.url));
if (!hasPeer('onnxruntime-node')) throw new Unavailable('needs test/native/install.sh');
needPeers();

const examples = (await readDataset(dataFile('semeval2021/tsd_train.csv'))).slice(0, 64);
const texts = examples.map(({ text }) => text);
const folder = await graphFolder(MODEL, 'onnx/model.onnx');

const backend = withOnnx({ ...plainBackend(), files: fileAccess });
const model = await pipeline().embed(onnxEncoder(folder)).head(crfHead()).backend(backend).build();
await model.train(examples.slice(0, 16), { epochs: 1 });

const { AutoModel, AutoTokenizer, env } = requirePeer('@huggingface/transformers');
env.allowRemoteModels = false;
const tokenizer = await AutoTokenizer.from_pretrained(folder);
const encoder = await AutoModel.from_pretrained(folder, { dtype: 'fp32' });

/** The vector of each text's first subword. */
async function firstVectors(batch: string[]): Promise<Float32Array[]> {
  const { data, dims } = (await encoder(tokenizer(batch, { padding: true }))).last_hidden_state;
  return batch.map((_, i) => data.slice((i * dims[1] + 1) * dims[2], (i * dims[1] + 2) * dims[2]));
}

// The peer pads a batch to its longest text, so it is given the texts in order of length.
texts.sort((a, b) => a.length - b.length);
const ready = await model.network.prepare(texts.map((text) => ({ text, tokens: tokenize(text).slice(0, 1) })));
const expected = ready.map(({ prepared }) => prepared[0] as Float32Array);

for (const [manner, ourBatch, theirBatch] of [
  ['one by one', 1, 1],
  ['together', texts.length, 8],
] as const) {
  const inBatches = async <T>(size: number, run: (batch: string[]) => Promise<T[]>): Promise<T[]> => {
    const results: T[] = [];
    for (let first = 0; first < texts.length; first += size)
      results.push(...(await run(texts.slice(first, first + size))));
    return results;
  };
  await compare({
    work: `MiniLM-L6 through ONNX, ${texts.length} posts ${manner}`,
    peer: 'transformers.js',
    goal: 1,
    rounds: 5,
    ours: () => inBatches(ourBatch, (batch) => model.predict(batch)),
    theirs: () => inBatches(theirBatch, firstVectors),
    agree: (_spans, theirs) => assertClose(expected, theirs, 1e-3),
  });
}
