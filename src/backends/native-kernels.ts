// The kernels on libtensorflow, for `node` and `node-gpu` alike. They call tfjs-node's binding themselves: that takes a
// third of the time of a TensorFlow.js op, and reaches ops that TensorFlow.js lacks, such as an update in place.
import type * as tf from '@tensorflow/tfjs';
import { ToxspanError } from '../common/errors.js';
import { Device, OUT_OF_MEMORY } from './device.js';
import { type Axis, type ElementFunction, type Matrix, type Product, productShape } from './kernels.js';
import { asFloats, type TensorDevice } from './tfjs-kernels.js';

interface Attribute {
  name: string;
  type: number;
  value: number | boolean | string | number[];
}

/** The part of tfjs-node 4.22's back end that is used. Its own types are not installed with this package. */
export interface NodeBackend {
  isUsingGpuDevice: boolean;
  binding: Record<`TF_${'FLOAT' | 'INT32' | `ATTR_${'BOOL' | 'INT' | 'SHAPE' | 'STRING' | 'TYPE'}`}`, number> & {
    createTensor(shape: number[], type: number, values: Float32Array | Int32Array): number;
    deleteTensor(id: number): void;
    tensorDataSync(id: number): ArrayLike<number>;
    executeOp(name: string, attributes: Attribute[], inputs: number[], outputs: number): { id: number }[];
  };
  getInputTensorIds(tensors: tf.Tensor[]): number[];
  createOutputTensor(output: { id: number }): tf.Tensor;
}

interface Handle extends Matrix {
  /** Undefined once freed. */
  shared?: { id: number; users: number };
}

/** A number stands for a constant float, and a list for constant integers, such as a shape. */
type Input = Handle | number | number[] | { integer: number };

const FUNCTIONS = { exp: 'Exp', logistic: 'Sigmoid', rsqrt: 'Rsqrt' };

/** libtensorflow's switch for products in bfloat16. Only its batched product heeds it, and that one can be slower in float32. */
const inBfloat16 = (): boolean => process.env.TF_SET_ONEDNN_FPMATH_MODE?.toUpperCase() === 'BF16';

export class NativeKernels extends Device<Handle> implements TensorDevice<Handle> {
  constructor(
    readonly backend: NodeBackend,
    home?: Device<Handle>,
  ) {
    super(home);
  }

  open(): NativeKernels {
    return new NativeKernels(this.backend, this.home);
  }

  override get remote(): boolean {
    return this.backend.isUsingGpuDevice;
  }

  #own(id: number, rows: number, width: number): Handle {
    return this.made({ rows, width, shared: { id, users: 1 } });
  }

  #upload(values: Float32Array | Int32Array, shape: number[]): Handle {
    const { binding } = this.backend;
    const type = values instanceof Int32Array ? binding.TF_INT32 : binding.TF_FLOAT;
    const id = explained(() => binding.createTensor(shape, type, values));
    return this.#own(id, shape[0] ?? 1, shape[1] ?? 1);
  }

  #handle(input: Input | Int32Array): Handle {
    if (typeof input === 'number') return this.constant(input, () => this.#upload(Float32Array.of(input), []));
    if (input instanceof Int32Array) return this.constant(input, () => this.#upload(input, [input.length]));
    if (Array.isArray(input))
      return this.constant(`[${input}]`, () => this.#upload(Int32Array.from(input), [input.length]));
    if ('integer' in input)
      return this.constant(`${input.integer}`, () => this.#upload(Int32Array.of(input.integer), []));
    return input;
  }

  #execute(name: string, inputs: (Input | Int32Array)[], attributes: Attribute[] = [], outputs = 1): { id: number } {
    const ids = inputs.map((input) => this.#handle(input).shared?.id as number);
    return explained(() => this.backend.binding.executeOp(name, attributes, ids, outputs))[0];
  }

  /** The result has the shape of `like`, as far as its users know. */
  #op(name: string, like: Matrix, inputs: (Input | Int32Array)[], flags: Record<string, boolean> = {}): Handle {
    const type = this.backend.binding.TF_ATTR_BOOL;
    const attributes = Object.entries(flags).map(([name, value]) => ({ name, type, value }));
    return this.#own(this.#execute(name, inputs, attributes).id, like.rows, like.width);
  }

  borrow(tensor: tf.Tensor): Handle {
    const width = tensor.shape.at(-1) ?? 1;
    const [id] = this.backend.getInputTensorIds([tensor]);
    const like = { rows: tensor.size / width, width };
    return this.#op('Reshape', like, [{ ...like, shared: { id, users: 1 } }, [like.rows, width]]);
  }

  lend(x: Handle, shape: number[]): tf.Tensor {
    return this.backend.createOutputTensor(this.#execute('Reshape', [x, shape]));
  }

  load(rows: number, width: number, values: Float32Array | ((target: Float32Array) => void)): Handle {
    const data = typeof values === 'function' ? new Float32Array(rows * width) : values;
    if (typeof values === 'function') values(data);
    return this.#upload(data, [rows, width]);
  }

  zeros(rows: number, width: number): Handle {
    return this.#op('Fill', { rows, width }, [[rows, width], 0]);
  }

  read({ shared }: Handle): Float32Array {
    return asFloats(this.backend.binding.tensorDataSync(shared?.id as number));
  }

  free(x: Handle): void {
    if (x.shared && --x.shared.users === 0) this.backend.binding.deleteTensor(x.shared.id);
    x.shared = undefined;
  }

  reshape(x: Handle, rows: number, width: number): Handle {
    if (x.rows !== rows || x.width !== width) return this.#op('Reshape', { rows, width }, [x, [rows, width]]);
    if (x.shared) x.shared.users++;
    return this.made({ ...x });
  }

  product(a: Handle, b: Handle, how: Product<Handle>): Handle {
    const { transposeA = false, transposeB = false, batches = 1, bias } = how;
    const [rows, , width] = productShape(a, b, how);
    const like = { rows: batches * rows, width };
    const adjoints = { adj_x: transposeA, adj_y: transposeB };
    if (batches === 1) {
      const result = inBfloat16()
        ? this.#op('BatchMatMulV2', like, [a, b], adjoints)
        : this.#op('MatMul', like, [a, b], { transpose_a: transposeA, transpose_b: transposeB });
      return bias ? this.add(result, bias) : result;
    }
    const sides = [a, b].map((x) => this.#op('Reshape', x, [x, [batches, x.rows / batches, x.width]]));
    const result = this.#op('BatchMatMulV2', like, sides, adjoints);
    return this.#op('Reshape', like, [result, [like.rows, width]]);
  }

  add(a: Handle, b: Handle | number): Handle {
    return this.#op('AddV2', a, [a, b]);
  }

  multiply(a: Handle, b: Handle | number): Handle {
    return this.#op('Mul', a, [a, b]);
  }

  divideByRoot(a: Handle, b: Handle, epsilon: number): Handle {
    return this.#op('RealDiv', a, [a, this.add(this.#op('Sqrt', b, [b]), epsilon)]);
  }

  /** On a CPU, each pass over the weights costs, and libtensorflow's variables take the step in one. */
  override adam(slope: Handle, state: Handle[], stride: number, epsilon: number): Handle[] {
    if (this.remote) return super.adam(slope, state, stride, epsilon);
    const { TF_ATTR_SHAPE, TF_ATTR_STRING, TF_ATTR_TYPE, TF_FLOAT } = this.backend.binding;
    const dtype = { name: 'dtype', type: TF_ATTR_TYPE, value: TF_FLOAT };
    const variables = state.map((values, i) => {
      const name = { name: 'shared_name', type: TF_ATTR_STRING, value: `toxspan-${i}` };
      const attributes = [dtype, name, { name: 'shape', type: TF_ATTR_SHAPE, value: [] }];
      const variable = this.constant(name.value, () =>
        this.#own(this.#execute('VarHandleOp', [], attributes).id, 1, 1),
      );
      this.#execute('AssignVariableOp', [variable, values], [], 0);
      // A variable changes in place only what nothing else holds.
      this.free(values);
      return variable;
    });
    this.#execute('ResourceApplyAdam', [...variables, 0, 0, stride, 0.9, 0.999, epsilon, slope], [], 0);
    return variables.map((variable) => {
      const { id } = this.#execute('ReadVariableOp', [variable], [dtype]);
      this.#execute('AssignVariableOp', [variable, 0], [], 0);
      return this.#own(id, slope.rows, slope.width);
    });
  }

  sum(x: Handle, axis: Axis): Handle {
    const like = axis ? { rows: x.rows, width: 1 } : { rows: 1, width: x.width };
    return this.#op('Sum', like, [x, [axis]], { keep_dims: true });
  }

  override sumOfSquares(x: Handle): Handle {
    const one = { rows: 1, width: 1 };
    return this.multiply(this.#op('Reshape', one, [this.#op('L2Loss', one, [x]), [1, 1]]), 2);
  }

  map(x: Handle, name: ElementFunction): Handle {
    if (name === 'step') return this.#op('Sign', x, [this.#op('Relu', x, [x])]);
    if (name !== 'normalCdf') return this.#op(FUNCTIONS[name], x, [x]);
    return this.add(this.multiply(this.#op('Erf', x, [this.multiply(x, Math.SQRT1_2)]), 0.5), 0.5);
  }

  softmax(x: Handle): Handle {
    return this.#op('Softmax', x, [x]);
  }

  gather(x: Handle, picks: Int32Array): Handle {
    const like = { rows: picks.length, width: x.width };
    if (!picks.includes(-1)) return this.#op('GatherV2', like, [x, picks, { integer: 0 }]);
    const rows = this.#op('FloorMod', like, [picks, { integer: x.rows + 1 }]);
    return this.#op('GatherV2', like, [this.concat([x, this.zeros(1, x.width)], 0), rows, { integer: 0 }]);
  }

  scatter(x: Handle, picks: Int32Array, rows: number): Handle {
    return this.#op('UnsortedSegmentSum', { rows, width: x.width }, [x, picks, { integer: rows }]);
  }

  place(table: Handle, picks: Int32Array, x: Handle): Handle {
    return this.#op('InplaceUpdate', table, [table, picks, x]);
  }

  concat(parts: Handle[], axis: Axis): Handle {
    const [{ rows, width }] = parts;
    if (parts.length === 1) return this.reshape(parts[0], rows, width);
    const { TF_ATTR_INT, TF_ATTR_TYPE, TF_FLOAT, TF_INT32 } = this.backend.binding;
    const { id } = this.#execute(
      'ConcatV2',
      [...parts, { integer: axis }],
      [
        { name: 'N', type: TF_ATTR_INT, value: parts.length },
        { name: 'T', type: TF_ATTR_TYPE, value: TF_FLOAT },
        { name: 'Tidx', type: TF_ATTR_TYPE, value: TF_INT32 },
      ],
    );
    const total = parts.reduce((sum, part) => sum + (axis ? part.width : part.rows), 0);
    return axis ? this.#own(id, rows, total) : this.#own(id, total, width);
  }

  slice(x: Handle, axis: Axis, from: number, size: number): Handle {
    const [rows, width] = axis ? [x.rows, size] : [size, x.width];
    return this.#op('Slice', { rows, width }, [x, axis ? [0, from] : [from, 0], [rows, width]]);
  }
}

function explained<T>(call: () => T): T {
  try {
    return call();
  } catch (cause) {
    // 8 is TensorFlow's RESOURCE_EXHAUSTED.
    if (!/TF_Status: 8\b/.test(String(cause))) throw cause;
    throw new ToxspanError(`The back end ran out of memory. ${OUT_OF_MEMORY}`, { cause });
  }
}
