// What the onnx back end offers to steps. They depend on this, and not on ONNX Runtime.
import type { Backend, Floats } from './backend.js';

export interface OnnxSession {
  inputs: readonly string[];
  outputs: readonly string[];
  /** Every input holds whole numbers in the same `shape`. Returns the one output that is named. */
  run(inputs: Record<string, Int32Array>, shape: number[], output: string): Promise<Floats>;
}

export interface OnnxBackend<Value = unknown> extends Backend<Value> {
  /** `weights` are the files that a graph keeps its tensors in, by the names that it uses. */
  openOnnx(graph: Uint8Array, weights: Record<string, Uint8Array>): Promise<OnnxSession>;
}
