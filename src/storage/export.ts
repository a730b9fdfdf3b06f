// Writes a saved model in another form: its transformer as a Hugging Face folder, or the whole at another precision.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFolderAtomic } from '../common/atomic.js';
import { encodeJson, type Files } from '../common/bytes.js';
import { checkPath, noOptions } from '../common/choices.js';
import { locate, OptionError, ToxspanError } from '../common/errors.js';
import { type Weights, writeSafetensors } from '../common/safetensors.js';
import { checkSeal, fileOf, seal } from '../common/seal.js';
import { MANIFEST, type Manifest, readManifest, WEIGHTS } from '../pipeline/saving/format.js';
import { asFloats, type Precision, readWeights, writeWeights } from '../pipeline/weights.js';
import { hasLinearHead, readArchitecture } from '../steps/encoders/transformer/architecture.js';
import { readJson, readTokenizer, SETTINGS, windowsOf } from '../steps/encoders/transformer/pretrained.js';
import { settingsOf } from '../steps/encoders/transformer/tokenizer-settings.js';
import { Parameter } from '../steps/parameter.js';
import { type Scheme, schemeTags } from '../tagging/schemes.js';
import { transposed } from './classifier-weights.js';
import { holdsDetector } from './detector-folder.js';
import { readModelFiles } from './model-folder.js';

/** The result of `exportModel`. */
export interface ExportResult {
  /** The Python class that loads the folder, such as `BertForTokenClassification`. */
  architecture: string;
  /** Why the folder holds the encoder alone. Undefined for a whole token classifier. */
  encoderOnly?: string;
}

interface Source {
  saved: Files;
  manifest: Manifest;
  weights: Map<string, Weights>;
}

/** These describe the weights or the head of the model that training started from. */
const STALE = /^(_name_or_path|_?num_labels|id2label|label2id|(torch_)?dtype|auto_map|finetuning_task|toxspan.*)$/;

function withoutPrefix<T>(entries: Iterable<[string, T]>, prefix: string): [string, T][] {
  return [...entries]
    .filter(([name]) => name.startsWith(prefix))
    .map(([name, value]) => [name.slice(prefix.length), value]);
}

function whyNoClassifier({ embed, encode, head, heads }: Manifest): string | undefined {
  if (Object.keys(heads).length > 0) return 'the pipeline has several heads';
  const others = [...embed, ...encode].filter(({ name }) => name !== 'transformer' && name !== 'dropout');
  if (others.length > 0) return `the pipeline also has the step ${others[0].name}`;
  if (head.name !== 'softmax-head') return `the head is ${head.name}, not softmax-head`;
  const { layers, combine } = embed[0].config;
  return layers === 1 && combine === 'concat' ? undefined : 'the head reads a mix or more than the last layer';
}

function convert({ saved, manifest, weights }: Source): ExportResult & { files: Files } {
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
  // JSON.stringify writes its 2.0 as 2, which Python refuses. Only new weights need it.
  if (Number.isInteger(config.initializer_cutoff_factor)) delete config.initializer_cutoff_factor;
  let tensors = withoutPrefix(weights, own).filter(([name]) => !name.startsWith('mix.'));

  const encoderOnly = hasLinearHead(original)
    ? whyNoClassifier(manifest)
    : `Python's ${className}ForTokenClassification has a layer that the pipeline lacks`;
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

/** Refuses an `out` that holds a model, which may be the source under another name. */
async function readSource(folder: string, out: string): Promise<Source> {
  if (existsSync(join(out, MANIFEST)) || holdsDetector(out)) {
    throw new OptionError(`${out} holds a toxspan model; export to a folder of its own`);
  }
  const saved = await readModelFiles(folder);
  return locate(folder, () => {
    const manifest = readManifest(saved);
    checkSeal(saved, manifest.checksums);
    const weights = [...readWeights(fileOf(saved, WEIGHTS))];
    return { saved, manifest, weights: new Map(weights.map(([name, values]) => [name, asFloats(values)])) };
  });
}

function refuseReplacing(out: string, names: readonly string[]): void {
  const taken = names.find((name) => existsSync(join(out, name)));
  if (taken) throw new OptionError(`${out} holds another model's ${taken}; export to a folder of its own`);
}

/** Whether the folder holds an earlier export: a classifier of ours, or a model with this very config. */
function holdsExport(out: string, files: Files): boolean {
  const config = existsSync(join(out, 'config.json')) && readFileSync(join(out, 'config.json'));
  return config && (config.includes('"toxspan": {') || config.equals(files['config.json']));
}

/** Works on the files alone, so it needs neither a back end nor the model's steps. Returns the precision written. */
export async function copyModel(folder: string, out: string, wanted?: Precision): Promise<Precision> {
  const { saved, manifest, weights } = await readSource(folder, out);
  refuseReplacing(out, ['config.json', ...Object.keys(saved)]);
  const precision = wanted ?? manifest.precision;
  const parameters = [...weights].map(([name, { data, shape }]) => new Parameter(name, data, shape, '', false));
  const { [MANIFEST]: _, ...files } = saved;
  files[WEIGHTS] = writeWeights(parameters, precision);
  await writeFolderAtomic(out, {
    ...files,
    [MANIFEST]: encodeJson({ ...manifest, ...seal(files, MANIFEST), precision }),
  });
  return precision;
}

/**
 * Writes the fine-tuned transformer of a saved model for Python's `transformers`: a whole token classifier where the
 * pipeline is only that transformer and a softmax head, and otherwise the encoder. int8 weights are written as floats.
 * It replaces no files but those of an earlier export. A classifier's `config.json` records its scheme, pooling,
 * window and word rules under `toxspan`.
 */
export async function exportModel(modelFolder: string, outFolder: string): Promise<ExportResult> {
  noOptions('exportModel', arguments[2]);
  checkPath('exportModel: the model', modelFolder);
  checkPath('exportModel: the folder to write', outFolder);
  const source = await readSource(modelFolder, outFolder);
  const { files, ...result } = locate(modelFolder, () => convert(source));
  if (!holdsExport(outFolder, files)) refuseReplacing(outFolder, Object.keys(files));
  await writeFolderAtomic(outFolder, files);
  return result;
}
