// A tokenizer, an encoder, a decoder and a back end written as a user would, on the public names alone.
// The package test runs this file against the installed tarball too.
import { crfHead, pipeline, plainBackend, tagsToSpans } from 'toxspan';
import { loadModel, saveModel } from 'toxspan/node';

const fields = ({ separator }) => ({
  name: 'fields',
  config: { separator },
  tokenize: (text) =>
    Array.from(text.matchAll(new RegExp(`[^${separator}]+`, 'g')), ({ 0: word, index }) => ({
      text: word,
      start: index,
      end: index + word.length,
    })),
});

/** A learned vector for each first letter. */
const initials = {
  name: 'initials',
  reads: 'text',
  fit: (documents) => ({ state: [...new Set(documents.flatMap(({ tokens }) => tokens.map(({ text }) => text[0])))] }),
  create({ backend, parameter, state: letters }) {
    const table = parameter('table', [letters.length + 1, 4], { init: (random) => random() - 0.5 });
    return {
      width: 4,
      prepare: async (documents) =>
        documents.map(({ tokens }) => tokens.map(({ text }) => letters.indexOf(text[0]) + 1)),
      forward({ prepared }) {
        const rows = prepared.flat();
        const data = Float32Array.from(rows.flatMap((row) => [...table.data.subarray(4 * row, 4 * row + 4)]));
        return backend.input({ data, shape: [rows.length, 4] }, (gradient) => {
          for (const [i, row] of rows.entries()) table.addRowGradient(row, gradient, 4 * i);
        });
      },
    };
  },
};

const firstSpan = {
  name: 'first-span',
  reads: 'tags',
  decode({ crf, emissions }, { tokens }) {
    const tags = crf.viterbi(emissions).path.map((tag) => crf.tags[tag]);
    return tagsToSpans(tokens, tags, { scheme: crf.scheme }).slice(0, 1);
  },
};

/** Trains, saves and loads, and reports what the loaded model does. */
export async function roundTrip(folder) {
  const plain = plainBackend();
  let passes = 0;
  const backend = {
    ...plain,
    name: 'counting',
    run(forward, backward) {
      passes++;
      return plain.run(forward, backward);
    },
  };
  const model = await pipeline()
    .preprocess(fields({ separator: ';' }))
    .embed(initials)
    .head(crfHead())
    .decode(firstSpan)
    .backend(backend)
    .build();
  const examples = [
    { text: 'a b;fool;c', spans: [{ start: 4, end: 8 }] },
    { text: 'fop;c;a', spans: [{ start: 0, end: 3 }] },
  ];
  await model.train(examples, { epochs: 50, learningRate: 0.1 });
  await saveModel(model, folder);
  const refusal = await loadModel(folder).catch((error) => error.message);
  const loaded = await loadModel(folder, { backend, steps: [{ fields }, initials, firstSpan] });
  passes = 0;
  return {
    spans: await loaded.predict(['c;fat cat;a;fool']),
    passes,
    refused: /step "fields" is unknown/.test(refusal),
  };
}

export const expected = { spans: [[{ start: 2, end: 9 }]], passes: 1, refused: true };
