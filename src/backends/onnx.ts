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
   * ONNX Runtime's execution providers, the preferred one first: names, or objects with options. One that cannot start
   * gives way to the next. If left out, those that the variable TOXSPAN_ONNX_PROVIDERS lists, or else `cpu`.
   */
  providers?: (string | { name: string; [option: string]: unknown })[];
  /** Threads that one operation may use. If left out, `plain` takes one, and ONNX Runtime chooses. */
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

/** Those that some build of onnxruntime-node has, so that one list can serve several machines. */
const PROVIDERS = ['cpu', 'cuda', 'tensorrt', 'dml', 'coreml', 'webgpu', 'qnn'];

const Options = v.strictObject({
  providers: v.optional(
    v.pipe(v.array(v.union([v.string(), v.looseObject({ name: v.string() })])), v.nonEmpty('must not be empty')),
    () => process.env.TOXSPAN_ONNX_PROVIDERS?.match(/[^,\s]+/g) ?? ['cpu'],
  ),
  threads: v.optional(size),
});

function failed(cause: Error): never {
  throw new ToxspanError(`ONNX Runtime: ${cause.message.trim()}`, { cause });
}

export function withOnnx<Value>(base: Backend<Value>, options: OnnxOptions = {}): OnnxBackend<Value> {
  const { providers, threads } = parseOptions('The onnx back end', Options, options);
  const runtime = requirePeer<Runtime>('The onnx back end', 'onnxruntime-node');
  const listed = runtime.listSupportedBackends().map(({ name }) => name);
  // ONNX Runtime would drop a misspelt provider, and run on the next.
  const names = providers.map((provider) => (typeof provider === 'string' ? provider : provider.name));
  for (const name of names) oneOf('The onnx back end: a provider', name, [...new Set([...PROVIDERS, ...listed])]);
  const usable = providers.filter((_, index) => listed.includes(names[index]));
  if (usable.length === 0) oneOf('The onnx back end: a provider on this machine', names[0], listed);

  async function openOnnx(graph: Uint8Array, weights: Record<string, Uint8Array>): Promise<OnnxSession> {
    // ONNX Runtime fails if any provider that it is given cannot start, as cuda cannot without its libraries.
    const start = (executionProviders: typeof providers): ReturnType<Runtime['InferenceSession']['create']> =>
      runtime.InferenceSession.create(graph, {
        executionProviders,
        externalData: Object.entries(weights).map(([path, data]) => ({ path, data })),
        ...(threads && { intraOpNumThreads: threads }),
      }).catch((error) => (executionProviders.length > 1 ? start(executionProviders.slice(1)) : failed(error)));
    const session = await start(usable);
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
