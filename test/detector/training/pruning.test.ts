import { expect, test } from 'vitest';
import { fileAccess } from '../../../src/common/file-access.js';
import { readSafetensors, tensorBytes } from '../../../src/common/safetensors.js';
import { prunedFiles } from '../../../src/detector/training/pruning.js';
import { asFloats, readWeights, writeWeights } from '../../../src/pipeline/weights.js';
import { readPretrained, readTokenizer } from '../../../src/steps/encoders/transformer/pretrained.js';
import { Parameter } from '../../../src/steps/parameter.js';
import { SubwordTokenizer } from '../../../src/subwords.js';
import { fixture, largestGap } from '../../steps/encoders/transformer/support.js';

const model = fixture('xlm-roberta');
const TABLE = 'embeddings.word_embeddings.weight';
const text = 'what a fool he is';
const files = await prunedFiles(fileAccess, model, [text, '🦩 🦩 🦩'], ['en'], 60);
const table = readSafetensors(files['model.safetensors']).get(TABLE);

test('the pieces in use stay, with nearly their vectors, and a frequent unknown character gets one', async () => {
  const [before, after] = [await readPretrained(fileAccess, model), files].map(
    (each) => new SubwordTokenizer(readTokenizer(each)),
  );
  const [old, kept] = [before.encode(text), after.encode(text.toUpperCase())];
  expect(kept.map(({ piece }) => piece)).toEqual(old.map(({ piece }) => piece));
  const tensors = readSafetensors(await fileAccess.modelFile(model, 'model.safetensors'));
  const whole = [...tensors].find(([name]) => name.endsWith(TABLE))[1];
  const row = ({ data, shape }, id) => data.subarray(id * shape[1], (id + 1) * shape[1]);
  for (const [i, { id }] of old.entries()) {
    const most = Math.max(...row(whole, id).map(Math.abs));
    expect(largestGap(row(table, kept[i].id), row(whole, id))).toBeLessThanOrEqual(0.2 * most);
  }
  expect([table.shape[0], after.encode('🦩').at(-2).id]).toEqual([60, 59]);
  expect(await prunedFiles(fileAccess, model, [text], ['en'])).toBeUndefined();
});

test('the frozen table is saved in four bits a value and loses nothing, while other weights get a byte', () => {
  const other = table.data.map((value, i) => value + Math.sin(i) / 100);
  const file = writeWeights(
    Object.entries({ table: table.data, other }).map(
      ([name, data]) => new Parameter(name, data, table.shape, '', false),
    ),
    'int8',
  );
  const sizes = ['table#halves', 'other'].map((name) => tensorBytes(file).get(name).bytes.length);
  expect(sizes).toEqual([table.data.length / 2, table.data.length]);
  expect(largestGap(asFloats(readWeights(file).get('table')).data, table.data)).toBeLessThan(1e-6);
});
