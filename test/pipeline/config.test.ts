import { pipeline, preset } from 'toxspan';
import { expect, test } from 'vitest';

test('overrides merge, remove and replace, and leave the preset as it was', () => {
  const before = preset('bilstm-crf');
  const config = preset('bilstm-crf', {
    embed: { characters: null },
    encode: { lstm: { hidden: 8 } },
    head: { step: 'softmax-head' },
    training: { schedule: { name: 'plateau' } },
  });
  expect(Object.keys(config.embed)).toEqual(['words']);
  expect(Object.keys(config.encode)).toEqual(Object.keys(before.encode));
  expect(config.encode.lstm).toEqual({ ...before.encode.lstm, hidden: 8 });
  expect([config.head, config.training.schedule]).toEqual([{ step: 'softmax-head' }, { name: 'plateau' }]);
  config.embed.words.width = 3;
  expect(preset('bilstm-crf')).toEqual(before);
});

test.each([
  [{ epochs: 3 }, /unknown option "epochs"/],
  [{ training: { epoch: 3 } }, /unknown option "epoch"/],
  [{ training: { epochs: 0 } }, /epochs must be 1 or more, but is 0/],
  [{ training: { optimizer: 'rms' } }, /optimizer must be one of .*adamw/],
  [{ training: { schedule: { name: 'step', evry: 1 } } }, /unknown option "schedule.evry"/],
  [{ embed: { feature: null } }, /unknown key "embed.feature"; the keys there are features/],
  [{ embed: { features: { bucket: 5 } } }, /hashedFeatures: unknown option "bucket"/],
  [{ head: { scheme: 'XY' } }, /scheme must be one of .*BILOU/],
  [{ head: { step: 'constructor' } }, /step "constructor" is unknown/],
  [JSON.parse('{"__proto__":{"x":1}}'), /__proto__/],
])('refuses %j', (overrides, message) => {
  expect(() => pipeline(preset('linear', overrides))).toThrow(message);
});

test('an unknown preset lists the choices, and a neural one says where its steps are', () => {
  expect(() => pipeline('lineal')).toThrow(/one of linear, bilstm-crf, biaffine/);
  expect(() => pipeline('biaffine')).toThrow(/neuralSteps/);
});
