// Shows the transformer inside one of toxspan's saved models as the Hugging Face model that the transformer step reads.
import type { Backend, FileAccess } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { locate, ToxspanError } from '../../common/errors.js';
import { writeSafetensors } from '../../common/safetensors.js';
import { checkSeal } from '../../common/seal.js';
import type { Step } from '../../steps/types.js';
import { asFloats, readWeights } from '../weights.js';
import { MANIFEST, readManifest, WEIGHTS } from './format.js';

const STEP = 'transformer';
/** Before the names of the files: nothing in a model's folder, and `model.` in a detector's. */
const PREFIXES = ['', 'model.'];

type Reader = (file: string) => Promise<Uint8Array | undefined>;

async function transformerOf(model: string, read: Reader, manifest: Uint8Array): Promise<Reader> {
  const { embed, checksums } = locate(model, () => readManifest({ [MANIFEST]: manifest }));
  const places = [...embed.keys()].filter((index) => embed[index].name === STEP);
  if (places.length !== 1) {
    const names = embed.map(({ name }) => name).join(', ');
    throw new ToxspanError(`${model} must hold one transformer to serve as an encoder, but it embeds with ${names}`);
  }
  const prefix = `encoders.${places[0]}.`;
  const checked = async (name: string): Promise<Uint8Array> => {
    const files = { [name]: await read(name) } as Files;
    locate(model, () => checkSeal(files, { [name]: checksums[name] }));
    return files[name];
  };
  return async (file) => {
    if (file !== 'model.safetensors') return prefix + file in checksums ? checked(prefix + file) : undefined;
    const bytes = await checked(WEIGHTS);
    const own = [...locate(model, () => readWeights(bytes))].filter(([name]) => name.startsWith(prefix));
    return writeSafetensors(new Map(own.map(([name, saved]) => [name.slice(prefix.length), asFloats(saved)])));
  };
}

/** The files of a saved model's transformer, under Hugging Face's names; undefined for any other model. */
export async function savedTransformer(
  access: Pick<FileAccess, 'modelFile'>,
  model: string,
): Promise<Reader | undefined> {
  // Only a model without a config costs the hub more questions. A run's folder may hold a config.json of toxspan's.
  const config = await access.modelFile(model, 'config.json').catch(() => null);
  if (config === null || new TextDecoder().decode(config).includes('"model_type"')) return undefined;
  for (const prefix of PREFIXES) {
    const manifest = await access.modelFile(model, prefix + MANIFEST);
    if (manifest) return transformerOf(model, (file) => access.modelFile(model, prefix + file), manifest);
  }
  if (await access.modelFile(model, 'detector.json'))
    throw new ToxspanError(`the detector ${model} has no transformer`);
  return undefined;
}

/** The back end with which a step is fitted. */
export async function backendToFit({ name, config }: Step, backend: Backend): Promise<Backend> {
  const { files } = backend;
  const read =
    name === STEP && files && typeof config?.model === 'string' && (await savedTransformer(files, config.model));
  return read ? { ...backend, files: { ...files, modelFile: (_model, file) => read(file) } } : backend;
}
