// Reads a Hugging Face model's safetensors weights, and finds the encoder's among them.
import * as v from 'valibot';
import type { FileAccess } from '../../../backends/backend.js';
import type { Files } from '../../../common/bytes.js';
import { locate, ToxspanError } from '../../../common/errors.js';
import { readSafetensors, type Weights } from '../../../common/safetensors.js';
import { Parameter } from '../../parameter.js';
import { conversionHint } from './conversion.js';
import type { Architecture } from './description.js';
import { declareNetwork } from './network.js';
import { checkJson, readJson } from './pretrained.js';

const WHOLE = 'model.safetensors';
const INDEX = 'model.safetensors.index.json';

/** The files that hold a model's weights; undefined if it has none in safetensors. */
export async function readWeightFiles(access: FileAccess, model: string): Promise<Files | undefined> {
  const whole = await access.modelFile(model, WHOLE);
  if (whole) return { [WHOLE]: whole };
  const index = await access.modelFile(model, INDEX);
  if (!index) return undefined;
  const schema = v.object({ weight_map: v.record(v.string(), v.string()) });
  const shards = locate(model, () => checkJson(INDEX, schema, readJson({ [INDEX]: index }, INDEX)).weight_map);
  const files: Files = {};
  for (const shard of new Set(Object.values(shards))) {
    const bytes = await access.modelFile(model, shard);
    if (!bytes) throw new ToxspanError(`${model} has no ${shard}, which ${INDEX} names`);
    files[shard] = bytes;
  }
  return files;
}

export function readTensors(model: string, files: Files): Map<string, Weights> {
  return new Map(
    Object.entries(files).flatMap(([name, bytes]) => [...locate(`${model}: ${name}`, () => readSafetensors(bytes))]),
  );
}

/** `loader` is the Python class that keeps all the weights that are needed. */
export async function noWeights(access: FileAccess, model: string, loader?: string): Promise<ToxspanError> {
  return new ToxspanError(
    `${model} has no ${WHOLE}, and pickled weights are never read. ${await conversionHint(access, model, loader)}`,
  );
}

/** The encoder's weights, without those of any head. */
export async function readCheckpoint(
  access: FileAccess,
  model: string,
  architecture: Architecture,
): Promise<Map<string, Weights>> {
  const files = await readWeightFiles(access, model);
  if (!files) throw await noWeights(access, model);
  return encoderWeights(model, readTensors(model, files), architecture);
}

export function encoderWeights(
  model: string,
  tensors: Map<string, Weights>,
  architecture: Architecture,
): Map<string, Weights> {
  const weights = new Map<string, Weights>();
  declareNetwork(architecture, (name, shape) => {
    const former = name.replace(/LayerNorm\.weight$/, 'LayerNorm.gamma').replace(/LayerNorm\.bias$/, 'LayerNorm.beta');
    const keys = [name, former].flatMap((key) => [key, `${architecture.prefix}.${key}`]);
    const found = keys.map((key) => tensors.get(key)).find(Boolean);
    if (!found) throw new ToxspanError(`${model}: the weights have no ${name}`);
    if (String(found.shape) !== String(shape)) {
      throw new ToxspanError(`${model}: ${name} has the shape [${found.shape}], but config.json calls for [${shape}]`);
    }
    weights.set(name, found);
    return new Parameter(name, found.data, shape, '', false);
  });
  return weights;
}
