// Opening a model from a web server, and from the buffers that a page has.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { runInNewContext } from 'node:vm';
import { crfHead, fetchModel, modelFromFiles, pipeline } from 'toxspan';
import { neuralSteps, wordEmbeddings } from 'toxspan/neural';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { labelled } from './toy.js';

const model = await pipeline()
  .embed(wordEmbeddings({ width: 8 }))
  .head(crfHead())
  .build();
await model.train(labelled, { epochs: 5, learningRate: 0.1 });
const [files, expected, steps] = [model.save(), await model.predict(labelled), neuralSteps];

async function serve(served = files) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    const bytes = served[/^\/models\/a\/([^?]+)/.exec(request.url)?.[1]];
    response.writeHead(bytes ? 200 : 404).end(bytes);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

afterEach(() => vi.unstubAllGlobals());

test('a folder or its manifest opens, also relative to the page', async () => {
  const { origin } = await serve();
  vi.stubGlobal('location', new URL(`${origin}/models/index.html`));
  expect(expected.flat()).not.toEqual([]);
  for (const url of [`${origin}/models/a`, new URL('/models/a/', origin), '/models/a/toxspan.json', 'a'])
    expect(await (await fetchModel(url, { steps })).predict(labelled)).toEqual(expected);
});

test('the query and the headers go with every request', async () => {
  const { origin, requests } = await serve();
  await fetchModel(`${origin}/models/a?v=2`, { steps, headers: { 'X-Team': 'ours' } });
  expect(requests.map(({ url, headers }) => `${url} ${headers['x-team']}`).sort()).toEqual(
    Object.keys(files)
      .map((name) => `/models/a/${name}?v=2 ours`)
      .sort(),
  );
});

test.for([
  [{ 'weights.safetensors': undefined }, /models\/a\/weights.safetensors could not be downloaded: .* 404/],
  [{ 'weights.safetensors': files['weights.safetensors'].subarray(1) }, /models\/a\/: weights.safetensors is damaged/],
  [{ 'toxspan.json': '<!doctype html>' }, /models\/a\/: toxspan.json is damaged/],
])('a wrong file %# is named', async ([changes, message]) => {
  const { origin } = await serve({ ...files, ...changes });
  await expect(fetchModel(`${origin}/models/a?key=1`, { steps })).rejects.toThrow(message);
});

test('a missing step stops it before the weights, and so does a signal', async () => {
  const { origin, requests } = await serve();
  await expect(fetchModel(`${origin}/models/a`)).rejects.toThrow(/neuralSteps/);
  await expect(fetchModel(`${origin}/models/a`, { signal: AbortSignal.abort('enough') })).rejects.toBe('enough');
  await expect(fetchModel('runs/a')).rejects.toThrow(/must be a URL, but is "runs\/a"; loadModel/);
  expect(requests).toHaveLength(1);
});

test.for([
  ['ArrayBuffers', (length) => new ArrayBuffer(length), (buffer) => buffer],
  ["another realm's buffers", (length) => runInNewContext(`new ArrayBuffer(${length})`), (buffer) => buffer],
  ['DataViews', (length) => new ArrayBuffer(length), (buffer) => new DataView(buffer)],
])('modelFromFiles takes %s', async ([, allocate, wrap]) => {
  const given = Object.entries(files).map(([name, bytes]) => {
    const buffer = allocate(bytes.length);
    new Uint8Array(buffer).set(bytes);
    return [name, wrap(buffer)];
  });
  expect(await modelFromFiles(Object.fromEntries(given), { steps }).predict(labelled)).toEqual(expected);
});
