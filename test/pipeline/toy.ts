// A small task that the linear model learns in a moment.
const FRAMES = ['you are a _', 'what a _ he is', '_ , go home', '🙂 such a _ !', 'nobody asked that _ today'];
const WORDS = {
  fool: 'insult',
  idiot: 'insult',
  'silly goose': 'insult',
  darn: 'oath',
  friend: '',
  teacher: '',
  poet: '',
};

export const labelled = FRAMES.flatMap((frame) =>
  Object.entries(WORDS).map(([word, label]) => {
    const start = frame.indexOf('_');
    return { text: frame.replace('_', word), spans: label ? [{ start, end: start + word.length, label }] : [] };
  }),
);

export const unlabelled = labelled.map(({ text, spans }) => ({
  text,
  spans: spans.map(({ start, end }) => ({ start, end })),
}));

export const small = { embed: { features: { buckets: 1024 } } };

export const withoutScores = (spans) => spans.map(({ score, ...span }) => span);

export const weightsOf = (model) => Buffer.from(model.save()['weights.safetensors']);

/** Keeps a checkpoint of every step. */
export function memoryStore() {
  let latest: unknown;
  const write = async (files) => {
    latest = files;
  };
  return { interval: 0, read: async () => latest, write };
}
