// Runs a Hugging Face classifier of whole texts, such as unitary/toxic-bert.
import * as v from 'valibot';
import { type Backend, compute, type Floats, runPass } from '../backends/backend.js';
import { linear } from '../backends/ops.js';
import type { Node, Tape } from '../backends/tape.js';
import { locate, ToxspanError } from '../common/errors.js';
import { fileAccess } from '../common/file-access.js';
import { checksum } from '../common/seal.js';
import { logistic } from '../kernels/logistic.js';
import { readArchitecture } from '../steps/encoders/transformer/architecture.js';
import { encoderWeights, noWeights, readTensors, readWeightFiles } from '../steps/encoders/transformer/checkpoint.js';
import { wordFeatures } from '../steps/encoders/transformer/features.js';
import { declareNetwork } from '../steps/encoders/transformer/network.js';
import { checkJson, createPlanner, readJson, readPretrained } from '../steps/encoders/transformer/pretrained.js';
import { Parameter } from '../steps/parameter.js';

const LOADER = 'AutoModelForSequenceClassification';

const Config = v.object({
  id2label: v.optional(v.record(v.string(), v.string()), { 0: 'LABEL_0', 1: 'LABEL_1' }),
  problem_type: v.nullish(v.string()),
});

/** Each family's head reads the first subword: a layer, its activation, and the layer that gives the logits. */
const HEADS: [inner: string, activation: (x: number) => number, output: string][] = [
  ['bert.pooler.dense', Math.tanh, 'classifier'],
  ['albert.pooler', Math.tanh, 'classifier'],
  ['classifier.dense', Math.tanh, 'classifier.out_proj'],
  ['pre_classifier', (x) => Math.max(0, x), 'classifier'],
];

export interface TextClassifier {
  /** Changes with the weights. */
  id: string;
  /** Each label's probability. A text past the model's limit has the highest of its windows. */
  classify(texts: readonly string[]): Promise<Record<string, number>[]>;
}

/** Whether the folder or hub model classifies whole texts. */
export async function isTextClassifier(model: string): Promise<boolean> {
  return /"\w+ForSequenceClassification"/.test(
    new TextDecoder().decode(await fileAccess.modelFile(model, 'config.json')),
  );
}

export async function loadTextClassifier(model: string, backend: Backend): Promise<TextClassifier> {
  const files = await readPretrained(fileAccess, model, LOADER);
  const config = readJson(files, 'config.json');
  const { id2label, problem_type } = locate(model, () => checkJson('config.json', Config, config));
  const architecture = locate(model, () => readArchitecture(config));
  const weights = await readWeightFiles(fileAccess, model);
  if (!weights) throw await noWeights(fileAccess, model, LOADER);
  const tensors = readTensors(model, weights);
  const head = HEADS.find(([inner, , output]) => tensors.has(`${inner}.weight`) && tensors.has(`${output}.weight`));
  if (!head) throw new ToxspanError(`${model} has no head for whole texts of BERT, RoBERTa, ALBERT or DistilBERT`);

  const frozen = (name: string, { data, shape }: Floats): Parameter => new Parameter(name, data, shape, '', false);
  const encoder = encoderWeights(model, tensors, architecture);
  const network = declareNetwork(architecture, (name) => frozen(name, encoder.get(name) as Floats));
  const [inner, output] = [head[0], head[2]].map((layer) => {
    const [weight, bias] = ['weight', 'bias'].map((name) => frozen(name, tensors.get(`${layer}.${name}`) as Floats));
    return (x: Node): Node => linear(x, weight.on(x.tape), bias.on(x.tape), true);
  });
  const run = async (work: (tape: Tape) => Node): Promise<Floats> => runPass(backend, () => compute(backend, [], work));
  const { plan } = createPlanner(files, { pooling: 'first' });
  const labels = Object.values(id2label);
  const independent = problem_type === 'multi_label_classification' || labels.length === 1;
  const chanceOf = (logits: Float32Array, label: number): number =>
    independent ? logistic(logits[label]) : 1 / logits.reduce((sum, logit) => sum + Math.exp(logit - logits[label]), 0);

  return {
    id: `${Object.values(weights).map(checksum)}`,
    async classify(texts) {
      const windows = texts.map((text) => plan({ text, tokens: [] }).windows);
      const firsts = windows
        .flat()
        .map((window) => ({ windows: [{ ...window, from: 0, to: 1 }], ranges: Int32Array.of(0, 1) }));
      const hidden = await run((tape) => inner(wordFeatures(tape, network, firsts, { layers: 1 })));
      const { data } = await run((tape) => output(tape.input({ ...hidden, data: hidden.data.map(head[1]) })));
      let row = 0;
      return windows.map((own) => {
        const logits = own.map(() => data.subarray(row * labels.length, ++row * labels.length));
        return Object.fromEntries(labels.map((name, i) => [name, Math.max(...logits.map((all) => chanceOf(all, i)))]));
      });
    },
  };
}
