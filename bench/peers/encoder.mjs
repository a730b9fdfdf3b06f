// A BERT-like ONNX graph on ONNX Runtime with one thread, behind Hugging Face's tokenizer, as a user would write it.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';

/** `runtime` is onnxruntime-web or onnxruntime-node. Returns a function from a text to its subwords' vectors. */
export async function openEncoder(runtime, folder, graph) {
  const { env, InferenceSession, Tensor } = await import(runtime);
  env.wasm.numThreads = 1;
  const json = async (name) => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(await json('tokenizer.json'), await json('tokenizer_config.json'));
  const session = await InferenceSession.create(join(folder, graph), { intraOpNumThreads: 1, interOpNumThreads: 1 });
  return async (text) => {
    const ids = BigInt64Array.from(tokenizer.encode(text).ids, BigInt);
    const row = (values) => new Tensor('int64', values, [1, ids.length]);
    const { last_hidden_state } = await session.run({
      input_ids: row(ids),
      attention_mask: row(new BigInt64Array(ids.length).fill(1n)),
      token_type_ids: row(new BigInt64Array(ids.length)),
    });
    return last_hidden_state.data;
  };
}
