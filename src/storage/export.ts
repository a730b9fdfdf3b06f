// Writes a trained model's transformer as a Hugging Face folder.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeFolderAtomic } from '../common/atomic.js';
import { encodeJson, type Files } from '../common/bytes.js';
import { locate, OptionError, ToxspanError } from '../common/errors.js';
import { checkPath } from '../common/choices.js';
import { readSafetensors, type Weights, writeSafetensors } from '../common/safetensors.js';
import { checkSeal } from '../common/seal.js';
import { MANIFEST, type Manifest, readManifest, WEIGHTS } from '../pipeline/format.js';
import { readArchitecture } from '../steps/encoders/transformer/architecture.js';
import { readJson, readTokenizer, SETTINGS, windowsOf } from '../steps/encoders/transformer/pretrained.js';
import { settingsOf } from '../steps/encoders/transformer/tokenizer-settings.js';
import { type Scheme, schemeTags } from '../tagging/schemes.js';
import { transposed } from './classifier-weights.js';
import { readModelFiles } from './model-folder.js';

export interface ExportResult {
  /** The Python class that loads the folder, such as `BertForTokenClassification`. */
  architecture: string;
  /** Why the folder holds the encoder alone. Undefined for a whole token classifier. */
  encoderOnly?: string;
}

/** These describe the weights or the head of the model that training started from. */
const STALE = /^(_name_or_path|_?num_labels|id2label|label2id|(torch_)?dtype|auto_map|finetuning_task|toxspan.*)$/;

function withoutPrefix<T>(entries: Iterable<[string, T]>, prefix: string): [string, T][] {
  return [...entries]
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, value]) => [name.slice(prefix.length), value]);
}

function whyNoClassifier({ embed, encode, head }: Manifest): string | undefined {
  const others = [...embed, ...encode].filter(({ name }) => name !== 'transformer' && name !== 'dropout');
  if (others.length > 0) return `the pipeline also has the step ${others[0].name}`;
  if (head.name !== 'softmax-head') return `the head is ${head.name}, not softmax-head`;
  const { layers, combine } = embed[0].config;
  return layers === 1 && combine === 'concat' ? undefined : 'the head reads a mix or more than the last layer';
}

function convert(saved: Files): ExportResult & { files: Files } {
  const manifest = readManifest(saved);
  checkSeal(saved, manifest.checksums);
  const found = manifest.embed.filter(({ name }) => name === 'transformer');
  if (found.length !== 1) {
    const steps = manifest.embed.map(({ name }) => name).join(', ');
    throw new ToxspanError(`only a model with one transformer step can be exported, but this one has: ${steps}`);
  }
  const own = `encoders.${manifest.embed.indexOf(found[0])}.`;
  const files = Object.fromEntries(withoutPrefix(Object.entries(saved), own));
  const original = readJson(files, 'config.json');
  const { className, prefix } = readArchitecture(original);
  const config = Object.fromEntries(Object.entries(original).filter(([key]) => !STALE.test(key)));
  const weights = readSafetensors(saved[WEIGHTS]);
  let tensors = withoutPrefix(weights, own).filter(([name]) => !name.startsWith('mix.'));

  const encoderOnly = whyNoClassifier(manifest);
  if (!encoderOnly) {
    const scheme = manifest.head.config.scheme as Scheme;
    const tags = schemeTags(scheme, manifest.labels);
    const { pooling, window = windowsOf(original).usual } = found[0].config;
    const words = manifest.tokenizer.name === 'word-tokenizer' ? manifest.tokenizer.config : undefined;
    config.id2label = { ...tags };
    config.label2id = Object.fromEntries(tags.map((tag, index) => [tag, index]));
    config.toxspan = { scheme, strict: true, pooling, window, words };
    tensors = [
      ...tensors.map(([name, values]): [string, Weights] => [`${prefix}.${name}`, values]),
      ['classifier.weight', transposed(weights.get('head.weight') as Weights)],
      ['classifier.bias', weights.get('head.bias') as Weights],
    ];
  }
  const architecture = className + (encoderOnly ? 'Model' : 'ForTokenClassification');
  files['model.safetensors'] = writeSafetensors(new Map(tensors), { format: 'pt' });
  // Python goes by these settings, and lowers the text of a BERT that has none.
  const settings = settingsOf(readTokenizer(files), original.model_type);
  files[SETTINGS] = encodeJson({ ...(files[SETTINGS] && readJson(files, SETTINGS)), ...settings });
  files['config.json'] = encodeJson({ ...config, architectures: [architecture] });
  return { architecture, encoderOnly, files };
}

/**
 * Writes the fine-tuned transformer of a saved model for Python's `transformers`: a whole token classifier where the
 * pipeline is only that transformer and a softmax head, and otherwise the encoder. It needs no TensorFlow.js.
 */
export async function exportModel(modelFolder: string, outFolder: string): Promise<ExportResult> {
  checkPath('exportModel: the model', modelFolder);
  checkPath('exportModel: the folder to write', outFolder);
  if (existsSync(join(outFolder, MANIFEST))) {
    throw new OptionError(`${outFolder} holds a toxspan model; export to a folder of its own`);
  }
  const saved = await readModelFiles(modelFolder);
  const { files, ...result } = locate(modelFolder, () => convert(saved));
  await writeFolderAtomic(outFolder, files);
  return result;
}
