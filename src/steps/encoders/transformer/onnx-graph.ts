// Finds a Hugging Face model's ONNX graph, and runs windows of subwords through it.

import type { FileAccess, Floats } from '../../../backends/backend.js';
import type { OnnxBackend, OnnxSession } from '../../../backends/onnx-session.js';
import type { Files } from '../../../common/bytes.js';
import { ToxspanError } from '../../../common/errors.js';
import { longestFirst, type Plan, usedRows, type Window } from '../../../preprocess/subwords/windows.js';
import { shellWord } from './conversion.js';
import { readJson } from './pretrained.js';

const GRAPH = 'model.onnx';
/** Starts the saved name of a file that the graph keeps its tensors in. */
const EXTERNAL = 'external.';
const USUAL_FILES = [GRAPH, 'onnx/model.onnx', 'model_quantized.onnx', 'onnx/model_quantized.onnx'];
const INPUTS = ['input_ids', 'attention_mask', 'token_type_ids'];
/** Subwords in one run, padding included, and the share of them that may be padding. */
const BATCH_SUBWORDS = 1024;
const MOST_PADDING = 0.1;

export async function readGraph(access: FileAccess, model: string, file?: string): Promise<Files | undefined> {
  for (const path of file ? [file] : USUAL_FILES) {
    const graph = await access.modelFile(model, path);
    if (!graph) continue;
    const files: Files = { [GRAPH]: graph };
    for (const name of [`${path}_data`, `${path}.data`]) {
      const weights = await access.modelFile(model, name);
      if (weights) files[EXTERNAL + name.split('/').at(-1)] = weights;
    }
    return files;
  }
  return undefined;
}

/** `task` is Optimum's name for what the graph does. */
export function noGraph(model: string, file: string | undefined, task: string): ToxspanError {
  return new ToxspanError(
    `${model} has no ${file ?? 'model.onnx'}. Make one with Python's optimum-onnx, then use the folder "converted":\n` +
      `  optimum-cli export onnx --task ${task} --model ${shellWord(model)} converted`,
  );
}

/** One row for each subword of the texts, text after text. */
export type GraphRunner = (plans: readonly Pick<Plan, 'windows'>[]) => Promise<Floats>;

/** `outputs` are the names that the wanted output may have, the likeliest first. */
export async function openGraph(backend: OnnxBackend, files: Files, outputs: string[]): Promise<GraphRunner> {
  const external = Object.keys(files).filter((name) => name.startsWith(EXTERNAL));
  const weights = Object.fromEntries(external.map((name) => [name.slice(EXTERNAL.length), files[name]]));
  const session = await backend.openOnnx(files[GRAPH], weights);
  if (!session.inputs.includes(INPUTS[0]) || session.inputs.some((name) => !INPUTS.includes(name))) {
    throw new ToxspanError(
      `the ONNX model must take ${INPUTS[0]}, and may take ${INPUTS.slice(1).join(' and ')}, but takes ${session.inputs.join(', ')}`,
    );
  }
  const output = outputs.find((name) => session.outputs.includes(name));
  if (!output) {
    throw new ToxspanError(`the ONNX model must give ${outputs.join(' or ')}, but gives ${session.outputs.join(', ')}`);
  }
  const padId = Number(readJson(files, 'config.json').pad_token_id ?? 0);
  const mostPadding = session.inputs.includes('attention_mask') ? MOST_PADDING : 0;

  return async (plans) => {
    const windows = longestFirst(plans);
    let [rows, width] = [new Float32Array(0), 0];
    for (let first = 0, end = 1; first < windows.length; first = end++) {
      const longest = windows[first].ids.length;
      const joins = ({ ids }: Window): boolean => ids.length >= (1 - mostPadding) * longest;
      while (end < windows.length && (end + 1 - first) * longest <= BATCH_SUBWORDS && joins(windows[end])) end++;
      const batch = windows.slice(first, end);
      const { data, shape } = await runBatch(session, batch, padId, output);
      if (first === 0) [rows, width] = [new Float32Array(usedRows(windows) * shape[2]), shape[2]];
      for (const [index, { from, to, row }] of batch.entries()) {
        rows.set(data.subarray((index * longest + from) * width, (index * longest + to) * width), row * width);
      }
    }
    return { data: rows, shape: [usedRows(windows), width] };
  };
}

async function runBatch(session: OnnxSession, windows: Window[], padId: number, output: string): Promise<Floats> {
  const longest = windows[0].ids.length;
  const [ids, mask, types] = INPUTS.map(() => new Int32Array(windows.length * longest));
  ids.fill(padId);
  windows.forEach((window, index) => {
    ids.set(window.ids, index * longest);
    types.set(window.typeIds, index * longest);
    mask.fill(1, index * longest, index * longest + window.ids.length);
  });
  const inputs = Object.fromEntries(session.inputs.map((name) => [name, [ids, mask, types][INPUTS.indexOf(name)]]));
  const result = await session.run(inputs, [windows.length, longest], output);
  const { shape } = result;
  if (shape.length === 3 && shape[0] === windows.length && shape[1] === longest) return result;
  throw new ToxspanError(
    `the ONNX model's ${output} must have a row for each subword, [${windows.length}, ${longest}, width], but has the shape [${shape.join(', ')}]`,
  );
}
