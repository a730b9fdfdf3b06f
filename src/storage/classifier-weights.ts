// The two forms of a Hugging Face token classifier's weights, safetensors and ONNX: which to read, and how each runs.
import { type Backend, type Floats, runPass, supplies } from '../backends/backend.js';
import type { BackendName } from '../backends/load.js';
import { type OnnxOptions, withOnnx } from '../backends/onnx.js';
import { plainBackend } from '../backends/plain.js';
import type { Files } from '../common/bytes.js';
import { locate, OptionError, ToxspanError } from '../common/errors.js';
import { fileAccess, isFolder } from '../common/file-access.js';
import { hasPeer } from '../common/peers.js';
import { seededRandom } from '../kernels/random.js';
import { type Pooling, pool } from '../preprocess/subwords/pooling.js';
import { packRanges } from '../preprocess/subwords/windows.js';
import { hasLinearHead, readArchitecture } from '../steps/encoders/transformer/architecture.js';
import { encoderWeights, noWeights, readTensors, readWeightFiles } from '../steps/encoders/transformer/checkpoint.js';
import { noGraph, openGraph, readGraph } from '../steps/encoders/transformer/onnx-graph.js';
import { createPlanner, readJson, readPretrained } from '../steps/encoders/transformer/pretrained.js';
import { transformer } from '../steps/encoders/transformer/step.js';
import { Parameter } from '../steps/parameter.js';
import type { Encoder, TokenizedText } from '../steps/types.js';
import { backendFor, startBackend } from './steps.js';

export interface WeightOptions extends OnnxOptions {
  /** What runs the weights, or its name. `onnx` asks for the ONNX graph, and any other for safetensors. */
  backend?: Backend | BackendName;
  /** The ONNX graph's path inside the model. */
  file?: string;
}

export interface Classifier {
  /** The config and the tokenizer. */
  files: Files;
  weights: Files;
  format: 'onnx' | 'safetensors';
}

/** Gives [words, labels], text after text. Every text must have a word. */
export type WordLogits = (documents: TokenizedText[]) => Promise<Floats>;

const LOADER = 'AutoModelForTokenClassification';

/** A model that has both forms gives the one that the options ask for. Only that one is downloaded. */
export async function readClassifier(model: string, options: WeightOptions): Promise<Classifier> {
  const { backend, file, providers, threads } = options;
  const files = await readPretrained(fileAccess, model, LOADER);
  const config = readJson(files, 'config.json');
  const graphOnly = Boolean(file || providers || threads) || !hasLinearHead(config);
  const unasked = (): boolean =>
    Boolean(process.env.TOXSPAN_ONNX_PROVIDERS) || (isFolder(model) && hasPeer('onnxruntime-node'));
  const graphFirst = backend === undefined ? unasked() : backend === 'onnx';
  const formats = graphFirst ? (['onnx', 'safetensors'] as const) : (['safetensors', 'onnx'] as const);
  // A classifier of whole texts has weights of the same names and shapes.
  const classes = [config.architectures ?? []].flat();
  const tags = classes.length === 0 || classes.some((name) => /ForTokenClassification$/.test(String(name)));
  for (const format of formats) {
    if (format === 'safetensors' ? graphOnly || !tags : !tags && !hasPeer('onnxruntime-node')) continue;
    const weights = await (format === 'onnx' ? readGraph(fileAccess, model, file) : readWeightFiles(fileAccess, model));
    if (weights) return { files, weights, format };
  }
  if (!tags) throw new ToxspanError(`${model} is no token classifier, but a ${classes.join(' and ')}`);
  throw graphOnly ? noGraph(model, file, 'token-classification') : await noWeights(fileAccess, model, LOADER);
}

type Settings = WeightOptions & { pooling: Pooling; window?: number };

async function onGraph(model: string, { files, weights }: Classifier, settings: Settings): Promise<WordLogits> {
  const { providers, threads } = settings;
  const run = await openGraph(withOnnx(plainBackend(), { providers, threads }), { ...files, ...weights }, ['logits']);
  const { plan } = locate(model, () => createPlanner(files, settings));
  return async (documents) => {
    const plans = documents.map((document) => plan(document));
    const { data, shape } = await run(plans);
    const words = pool(data, shape[1], packRanges(plans));
    return { data: words, shape: [words.length / shape[1], shape[1]] };
  };
}

export function transposed({ data, shape: [rows, columns] }: Floats): Floats {
  return { data: data.map((_, at) => data[(at % rows) * columns + Math.floor(at / rows)]), shape: [columns, rows] };
}

/** The classifier is linear, so it gives the same logits whether subwords are pooled before it or after. */
async function onTransformer(model: string, { files, weights }: Classifier, settings: Settings): Promise<WordLogits> {
  const architecture = locate(model, () => readArchitecture(readJson(files, 'config.json')));
  const tensors = readTensors(model, weights);
  const [weight, bias] = [tensors.get('classifier.weight'), tensors.get('classifier.bias')];
  if (!weight || !bias || String(weight.shape) !== String([...bias.shape, architecture.width])) {
    throw new ToxspanError(
      `${model} is no token classifier: it has no classifier.weight and bias that fit its encoder`,
    );
  }
  const encoder = encoderWeights(model, tensors, architecture);
  const step = transformer(model, { pooling: settings.pooling, window: settings.window, tune: 'frozen', cache: false });
  const backend = await startBackend(settings.backend ?? (await backendFor([step])));
  if (step.requires && !supplies(backend, step.requires)) {
    throw new OptionError(`${model} needs a back end with ${step.requires}, but ${backend.name} has none`);
  }
  const parameter = (name: string, shape: number[]): Parameter =>
    new Parameter(name, (encoder.get(name) as Floats).data, shape, step.name, false);
  const module = (step as Encoder).create({ backend, inputWidth: 0, parameter, state: undefined, files });
  const head = transposed(weight);
  return async (documents) => {
    const prepared = (await module.prepare?.(documents)) ?? [];
    const lengths = documents.map(({ tokens }) => tokens.length);
    const pass = { prepared, lengths, training: false, random: seededRandom(), input: undefined };
    return runPass(backend, () => backend.linear(module.forward(pass), backend.input(head), backend.input(bias)));
  };
}

export function openClassifier(model: string, classifier: Classifier, settings: Settings): Promise<WordLogits> {
  return (classifier.format === 'onnx' ? onGraph : onTransformer)(model, classifier, settings);
}
