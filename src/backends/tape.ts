// The record of one pass, from which its gradients are taken. It frees each step's matrices as it undoes the step.
import type { Quantized } from '../kernels/quantize.js';
import type { Floats } from '../kernels/scores.js';
import type { Kernels, Matrix } from './kernels.js';

/** Values in ordinary memory. Weights may be there as bytes too, and then `data` is made only if it is read. */
export type Source = Floats & { quantized?: Quantized };

/** A value of a pass. Ops take it as a matrix whose width is its last axis. */
export class Node implements Matrix {
  readonly rows: number;
  readonly width: number;
  readonly shape: number[];
  gradient: Matrix | undefined;

  constructor(
    readonly tape: Tape,
    /** A source enters the kernels only for the op that reads it. */
    readonly held: Matrix | Source,
    /** Whether something below wants a gradient. */
    readonly tracked: boolean,
    shape?: number[],
  ) {
    this.shape = shape ?? ('shape' in held ? held.shape : [held.rows, held.width]);
    this.width = this.shape.at(-1) ?? 1;
    this.rows = this.shape.slice(0, -1).reduce((a, b) => a * b, 1);
  }

  get matrix(): Matrix {
    const { held } = this;
    return 'shape' in held ? this.tape.kernels.load(this.rows, this.width, held.data) : held;
  }

  /** The values, which stay as they are and must not be changed. */
  get data(): Float32Array {
    const { held } = this;
    return 'shape' in held ? held.data : this.tape.kernels.copyOut(held);
  }
}

export interface Operation {
  value: Matrix | Floats;
  /** The matrices of its own making that `backward` reads. */
  saved?: Matrix[];
  /** From the gradient by `value`, that by each input. It may leave out those that are not tracked, or be left out if none is. */
  backward?(gradient: Matrix): (Matrix | false | undefined)[];
}

export class Tape {
  #steps: (() => void)[] = [];

  constructor(
    readonly kernels: Kernels,
    /** False where no gradient will be asked for. */
    public recording: boolean,
  ) {}

  /** Brings values into the pass. `onGradient` must use or copy its argument at once. */
  input(source: Source, onGradient?: (gradient: Float32Array) => void, shape?: number[]): Node {
    const node = new Node(this, source, this.recording && onGradient !== undefined, shape);
    return this.#remember(node, [], (gradient) => onGradient?.(this.kernels.read(gradient)));
  }

  /** The same for a matrix, whose gradient stays with the kernels. `onGradient` must `keep` what it needs. */
  leaf(matrix: Matrix, onGradient?: (gradient: Matrix) => void, shape?: number[]): Node {
    const node = new Node(this, matrix, this.recording && onGradient !== undefined, shape);
    return this.#remember(node, [matrix], (gradient) => onGradient?.(gradient));
  }

  /** Values that several ops read, and that enter the kernels only once. */
  constant({ data, shape }: Floats): Node {
    const width = shape.at(-1) ?? 1;
    return this.leaf(this.kernels.load(data.length / width, width, data), undefined, shape);
  }

  /** Runs one op, and frees its temporary matrices. `tracked` tells it whether `backward` may be called. */
  record(inputs: readonly Node[], forward: (kernels: Kernels, tracked: boolean) => Operation): Node {
    const tracked = this.recording && inputs.some((input) => input.tracked);
    let operation!: Operation;
    let kept: Matrix[] = [];
    this.kernels.tidy(() => {
      operation = forward(this.kernels, tracked);
      const { value, saved = [] } = operation;
      kept = [...('shape' in value ? [] : [value]), ...(tracked ? saved : [])];
      return kept;
    });
    return this.#remember(new Node(this, operation.value, tracked), kept, (gradient) =>
      this.kernels.tidy(() => {
        for (const [i, part] of (operation.backward?.(gradient) ?? []).entries())
          if (part) this.#passBack(inputs[i], part);
        return inputs.map((input) => input.gradient);
      }),
    );
  }

  /** If the result is not tracked, it is all that `work` leaves behind. */
  scope(work: () => Node): Node {
    let node!: Node;
    this.kernels.tidy(() => {
      node = work();
      return node.tracked ? 'all' : [node.held as Matrix];
    });
    return node;
  }

  /** Saves memory: `work` leaves no record, and runs again when its gradient is known. It may read no earlier node. */
  rerun(work: () => Node): Node {
    const { recording } = this;
    this.recording = false;
    const { held, shape } = this.scope(work);
    this.recording = recording;
    return this.#remember(new Node(this, held, recording, shape), [], (gradient) => {
      const outer = this.#steps;
      this.#steps = [];
      this.kernels.tidy(() => {
        this.backward(work(), gradient);
        return [];
      });
      this.#steps = outer;
    });
  }

  /** Undoes every step, from the gradient by `result`. */
  backward(result: Node, gradient: Matrix): void {
    this.#passBack(result, gradient);
    while (this.#steps.length > 0) this.#steps.pop()?.();
  }

  #remember(node: Node, kept: Matrix[], undo: (gradient: Matrix) => void): Node {
    if (!node.tracked) return node;
    this.#steps.push(() => {
      const { gradient } = node;
      if (gradient) undo(gradient);
      for (const matrix of gradient ? [...kept, gradient] : kept) this.kernels.free(matrix);
    });
    return node;
  }

  #passBack(node: Node, gradient: Matrix): void {
    if (!node.tracked) return;
    const { kernels } = this;
    const earlier = node.gradient;
    // A share of its own lets each node free its gradient.
    const share = kernels.reshape(gradient, node.rows, node.width);
    node.gradient = earlier ? kernels.add(earlier, share) : share;
    if (earlier) kernels.free(earlier);
  }
}
