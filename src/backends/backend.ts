// The interface between a pipeline and whatever does its arithmetic.

/** Row-major float32 values in ordinary memory. */
export interface Floats {
  data: Float32Array;
  shape: number[];
}

/**
 * Runs one pass of a pipeline, and differentiates it. `Value` is the back end's own kind of array, such as a
 * tensor. Values live only inside `run`, and weights stay in ordinary memory, so callers never dispose anything.
 */
export interface Backend<Value = unknown> {
  /** Shown in the training log. */
  readonly name: string;
  /** What steps may `require` of it. With `tfjs`, values are TensorFlow.js tensors. */
  readonly provides: readonly string[];
  /** Where steps find pretrained files. Back ends from `loadBackend` have it. */
  readonly files?: FileAccess;
  /**
   * Calls `forward` and returns its result. With `backward`, it then asks for the loss's gradient by that result,
   * and hands each input its own gradient. The result belongs to the caller.
   */
  run(forward: () => Value, backward?: (result: Floats) => Float32Array): Floats;
  /** Brings an array into the pass without changing it. `onGradient` must use or copy its argument at once. */
  input(array: Floats, onGradient?: (gradient: Float32Array) => void): Value;
  /** Joins [rows, width] values side by side. */
  concat(values: Value[]): Value;
  /** x: [rows, inputs]; weight: [inputs, outputs]; bias: [outputs]. */
  linear(x: Value, weight: Value, bias: Value): Value;
  /** The product, element by element, of x and constant factors of the same size. */
  scale(x: Value, factors: Float32Array): Value;
}

export interface FileAccess {
  /** The lines of a text file, unpacked if its name ends in `.gz`. */
  lines(path: string): AsyncIterable<string>;
  /** One file of a model folder, or of a model on the Hugging Face hub; undefined if the model has no such file. */
  modelFile(nameOrFolder: string, file: string): Promise<Uint8Array | undefined>;
}
