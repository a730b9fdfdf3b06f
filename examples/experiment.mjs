// Scripts an experiment: does an ensemble of three seeds, with a tuned threshold, beat one model by more than chance?
import { fileURLToPath } from 'node:url';
import { ensemble, pairedBootstrap, pipeline, preset, scoreSpans, tuneDecoding } from 'toxspan';
import { readDataset } from 'toxspan/node';

// runGrid of 'toxspan/node' does all this from files, and keeps each finished run.
const posts = await readDataset(fileURLToPath(new URL('comments.csv', import.meta.url)));
const [train, dev, test] = [posts.slice(0, 26), posts.slice(26, 34), posts.slice(34)];

const models = [];
for (const seed of [1, 2, 3]) {
  const model = await pipeline(preset('linear')).build();
  await model.train(train, { dev, seed, epochs: 8 });
  models.push(model);
}

// Every choice is made on dev, before test is looked at.
const { decoding } = tuneDecoding(dev, await ensemble(models).probabilities(dev));
const [single, combined] = await Promise.all(
  [models[0], ensemble(models, decoding)].map((model) => model.predict(test)),
);

const { difference, interval } = pairedBootstrap(test, combined, single);
console.log(`One model: F1 ${scoreSpans(test, single).f1.toFixed(2)}`);
console.log(`Ensemble at ${decoding.threshold}: F1 ${scoreSpans(test, combined).f1.toFixed(2)}`);
console.log(`Gain ${difference.toFixed(2)}, 95% interval ${interval.map((end) => end.toFixed(2)).join(' to ')}`);

// Prints:
// One model: F1 0.…
// Ensemble at 0.…: F1 …
// Gain …, 95% interval … to …
