// The back end that needs no package: a tape on the SIMD kernels.
import { noOptions } from '../common/choices.js';
import { OptionError } from '../common/errors.js';
import type { MatrixHeap } from '../kernels/matrix-heap.js';
import type { Backend } from './backend.js';
import { concat, linear, scale } from './ops.js';
import { PlainKernels } from './plain-kernels.js';
import { type Node, Tape } from './tape.js';

/** The tape of the pass under way. */
let current: Tape | undefined;

function tape(): Tape {
  if (!current) throw new OptionError("the plain back end's values live only inside its run");
  return current;
}

/** The default back end. It runs every step of toxspan's but the ONNX encoder, in any runtime. */
export function plainBackend(): Backend {
  noOptions('plainBackend', arguments[0]);
  return plainOn();
}

/** @internal */
export function plainOn(threads?: MatrixHeap): Backend {
  const backend: Backend<Node> = {
    name: 'plain',
    provides: [],
    run(forward, backward) {
      const [outer, kernels] = [current, new PlainKernels(threads)];
      current = new Tape(kernels, backward !== undefined);
      try {
        const node = forward();
        const result = { data: node.data.slice(), shape: node.shape };
        const gradient = backward?.(result);
        if (gradient) current.backward(node, kernels.load(node.rows, node.width, gradient));
        return result;
      } finally {
        current = outer;
        kernels.close();
      }
    },
    input: (array, onGradient) => tape().input(array, onGradient),
    concat: (values) => concat(values),
    linear: (x, weight, bias) => linear(x, weight, bias),
    scale,
    compute: (inputs, work) => work(tape(), inputs),
  };
  return backend;
}
