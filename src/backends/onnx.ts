// Adds ONNX Runtime sessions to a back end, which still does the arithmetic of the steps that are trained.
import * as v from 'valibot';
import { oneOf } from '../common/choices.js';
import { ToxspanError } from '../common/errors.js';
import { requirePeer } from '../common/peers.js';
import { parseOptions, size } from '../common/schema.js';
import type { Backend } from './backend.js';
import type { OnnxBackend, OnnxSession } from './onnx-session.js';

/** @inline */
export interface OnnxOptions {
  /**
   * ONNX Runtime's execution providers, the preferred one first: names, or objects with options. If left out, those
   * that the variable TOXSPAN_ONNX_PROVIDERS lists, or else `cpu`.
   */
  providers?: (string | { name: string; [option: string]: unknown })[];
  /** Threads that one operation may use. ONNX Runtime chooses if left out. */
  threads?: number;
}

/** The part of onnxruntime-node that is used. Its own types are not installed with this package. */
interface Runtime {
  Tensor: new (type: string, data: Int32Array | BigInt64Array, shape: number[]) => object;
  listSupportedBackends(): { name: string }[];
  InferenceSession: {
    create(
      graph: Uint8Array,
      options: object,
    ): Promise<{
      inputNames: string[];
      outputNames: string[];
      inputMetadata?: { name: string; type?: string }[];
      run(
        feeds: object,
        outputs: string[],
      ): Promise<Record<string, { type: string; data: Float32Array; dims: number[] }>>;
    }>;
  };
}

const Options = v.strictObject({
  providers: v.optional(
    v.pipe(v.array(v.union([v.string(), v.looseObject({ name: v.string() })])), v.nonEmpty('must not be empty')),
    () => (process.env.TOXSPAN_ONNX_PROVIDERS || 'cpu').split(','),
  ),
  threads: v.optional(size),
});

function failed(cause: Error): never {
  throw new ToxspanError(`ONNX Runtime: ${cause.message.trim()}`, { cause });
}

export function withOnnx<Value>(base: Backend<Value>, options: OnnxOptions = {}): OnnxBackend<Value> {
  const { providers, threads } = parseOptions('The onnx back end', Options, options);
  const runtime = requirePeer<Runtime>('The onnx back end', 'onnxruntime-node');
  // ONNX Runtime would drop a provider that it does not know, and run on the next.
  const known = runtime.listSupportedBackends().map(({ name }) => name);
  for (const provider of providers)
    oneOf('The onnx back end: a provider', typeof provider === 'string' ? provider : provider.name, known);

  async function openOnnx(graph: Uint8Array, weights: Record<string, Uint8Array>): Promise<OnnxSession> {
    const session = await runtime.InferenceSession.create(graph, {
      executionProviders: providers,
      externalData: Object.entries(weights).map(([path, data]) => ({ path, data })),
      ...(threads && { intraOpNumThreads: threads }),
    }).catch(failed);
    const tensor = (name: string, values: Int32Array, shape: number[]): object =>
      session.inputMetadata?.find((input) => input.name === name)?.type === 'int32'
        ? new runtime.Tensor('int32', values, shape)
        : new runtime.Tensor('int64', BigInt64Array.from(values, BigInt), shape);
    return {
      inputs: session.inputNames,
      outputs: session.outputNames,
      async run(inputs, shape, output) {
        const feeds = Object.fromEntries(
          Object.entries(inputs).map(([name, values]) => [name, tensor(name, values, shape)]),
        );
        const { type, data, dims } = (await session.run(feeds, [output]).catch(failed))[output];
        if (type !== 'float32') throw new ToxspanError(`the ONNX model's ${output} must be float32, but is ${type}`);
        return { data, shape: [...dims] };
      },
    };
  }

  return { ...base, name: `onnx+${base.name}`, provides: [...base.provides, 'onnx'], openOnnx };
}
