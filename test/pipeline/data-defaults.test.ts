// A preset in a script takes the command's defaults for labelled spans.
import { crfHead, hashedFeatures, pipeline, preset } from 'toxspan';
import { neuralSteps } from 'toxspan/neural';
import { expect, test } from 'vitest';
import { labelled, memoryStore, unlabelled } from './toy.js';

const tagger = (config = 'tagger') =>
  pipeline(config, { steps: neuralSteps })
    .embed(hashedFeatures({ buckets: 64 }))
    .encode();

/** The scheme, the cost of a miss, the epochs and `discountPast`, as they were saved. */
async function settled(builder, examples = labelled, options = {}) {
  const model = await builder.build();
  await model.train(examples, { maxSteps: 1, groupRates: {}, ...options });
  const { head, training } = JSON.parse(new TextDecoder().decode(model.save()['toxspan.json']));
  return [head.config.scheme, head.config.missCost, training.epochs, training.discountPast];
}

const RELEASED = ['IO', 1, 2, 2];
const SUITED = ['BIO', 1.6, 20, undefined];

test('labelled spans get them, by name or through preset, and others do not', async () => {
  expect(await settled(tagger())).toEqual(SUITED);
  expect(await settled(tagger(preset('tagger', { training: { seed: 2 } })))).toEqual(SUITED);
  expect(await settled(tagger(), unlabelled)).toEqual(RELEASED);
});

test("what the caller chose stays, even where it is the preset's own value", async () => {
  const chosen = preset('tagger', { head: { scheme: 'IO' }, training: { epochs: 2 } });
  expect(await settled(tagger(chosen))).toEqual(['IO', 1.6, 2, undefined]);
  expect(await settled(tagger(), labelled, { epochs: 3 })).toEqual(['BIO', 1.6, 3, undefined]);
  expect(await settled(tagger().head(crfHead({ scheme: 'BILOU' })))).toEqual(['BILOU', 0, 20, undefined]);
  const changed = preset('tagger');
  changed.head.scheme = 'BIOES';
  expect(await settled(tagger(changed))).toEqual(['BIOES', ...SUITED.slice(1)]);
});

test.for([
  [structuredClone(preset('tagger')), RELEASED],
  ['tagger', SUITED],
])('a checkpoint resumes with what it began with, %#', async ([config, began]) => {
  const checkpoints = memoryStore();
  expect(await settled(tagger(config), labelled, { checkpoints })).toEqual(began);
  expect(await settled(tagger(), labelled, { checkpoints, maxSteps: 2 })).toEqual(began);
});
