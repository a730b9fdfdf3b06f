import { join } from 'node:path';
import { pipeline, preset } from 'toxspan';
import { neuralSteps } from 'toxspan/neural';
import { loadBackend } from 'toxspan/node';
import { expect, test } from 'vitest';
import { override } from '../../src/pipeline/config.js';
import { composePreset, PRESET_NAMES } from '../../src/pipeline/presets.js';
import { root } from '../support/environment.js';
import { unlabelled } from './toy.js';

const tiny = (name) =>
  join(root, 'test/steps/encoders/transformer/fixtures', /xlnet|roberta|albert/.exec(name)?.[0] ?? 'bert');

test("Table 5's eleven rows are presets", () => {
  expect(PRESET_NAMES.filter((name) => name.startsWith('paper-'))).toHaveLength(11);
});

test.each(PRESET_NAMES)('%s takes training steps that lower its loss', async (name) => {
  let config = preset(name);
  if (config.embed.transformer) config = composePreset(name, { encoder: tiny(config.embed.transformer.model) });
  if (config.embed.words?.vectors) config = override(config, { embed: { words: { vectors: null, normalize: null } } });
  const model = await pipeline(config, { steps: neuralSteps })
    .backend(await loadBackend('plain'))
    .build();
  const { history } = await model.train(unlabelled.slice(0, 4), { epochs: 4 });
  expect(history[3].loss).toBeLessThan(history[0].loss);
});
