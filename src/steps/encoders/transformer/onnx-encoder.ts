// The pipeline step that gives each word the vector of a frozen ONNX model. It needs no TensorFlow.js.
import * as v from 'valibot';
import type { OnnxBackend } from '../../../backends/onnx-session.js';
import { locate } from '../../../common/errors.js';
import { parseOptions, size } from '../../../common/schema.js';
import { pool } from '../../../preprocess/subwords/pooling.js';
import { packRanges } from '../../../preprocess/subwords/windows.js';
import type { Encoder } from '../../types.js';
import { type GraphRunner, noGraph, openGraph, readGraph } from './onnx-graph.js';
import {
  createPlanner,
  filesOf,
  type PretrainedOptions,
  pretrainedOptions,
  readPretrained,
  withModel,
} from './pretrained.js';
import { joinVectors, runsOf, splitVectors } from './vectors.js';

/** The options of `onnxEncoder`. */
export interface OnnxEncoderOptions extends PretrainedOptions {
  /** The graph's path inside the model. Default: model.onnx, or onnx/model.onnx. */
  file?: string;
}

const Options = v.strictObject({ ...pretrainedOptions, file: v.optional(v.string()) });
const OUTPUTS = ['last_hidden_state', 'token_embeddings'];

/**
 * Word vectors from the last hidden state of any ONNX encoder. The model is read when training starts, never changed,
 * and saved whole. Training keeps the vectors across epochs. The graph takes `input_ids`, and may take
 * `attention_mask` and `token_type_ids`. Its weights may lie beside it, under its name plus `_data` or `.data`.
 *
 * @param model a name on the Hugging Face hub, or a folder with config.json, tokenizer.json and the graph
 * @example onnxEncoder('Xenova/all-MiniLM-L6-v2', { pooling: 'mean' })
 */
export function onnxEncoder(
  model: string | (OnnxEncoderOptions & { model: string }),
  options?: OnnxEncoderOptions,
): Encoder<{ width: number }, Float32Array> {
  const config = parseOptions('onnxEncoder', Options, withModel(model, options));
  const place = `onnxEncoder: ${config.model}`;
  return {
    name: 'onnx-encoder',
    config,
    requires: 'onnx',
    reads: 'text',
    async fit(_documents, backend) {
      const access = filesOf(backend);
      const pretrained = await readPretrained(access, config.model);
      const graph = await readGraph(access, config.model, config.file);
      if (!graph) throw noGraph(config.model, config.file, 'feature-extraction');
      const files = { ...pretrained, ...graph };
      const sample = locate(place, () => createPlanner(files, config)).plan({ text: 'a', tokens: [] });
      const run = await openGraph(backend as OnnxBackend, files, OUTPUTS);
      return { files, state: { width: (await run([sample])).shape[1] } };
    },
    create({ backend, files, state }) {
      const { width } = parseOptions(place, v.object({ width: size }), state);
      const { plan } = locate(place, () => createPlanner(files, config));
      let opened: Promise<GraphRunner> | undefined;
      return {
        width,
        async prepare(documents) {
          opened ??= openGraph(backend as OnnxBackend, files, OUTPUTS);
          const run = await opened;
          const vectors: Float32Array[][] = [];
          for (const plans of runsOf(documents.map((document) => plan(document)))) {
            vectors.push(splitVectors(pool((await run(plans)).data, width, packRanges(plans)), plans, width));
          }
          return vectors.flat();
        },
        forward: ({ prepared }) => backend.input(joinVectors(prepared, width)),
      };
    },
  };
}
