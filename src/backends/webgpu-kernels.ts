// The kernels on WebGPU: TensorFlow.js's, whose results must be waited for, and whose failures are silent until asked.
import * as tf from '@tensorflow/tfjs';
import { ToxspanError } from '../common/errors.js';
import { OUT_OF_MEMORY } from './device.js';
import { asFloats, type Boxed, TensorKernels } from './tfjs-kernels.js';

/** The part of tfjs-backend-webgpu 4.22 that is used. Its own types are not installed with this package. */
export interface WebGpuBackend {
  device: {
    lost: Promise<{ message: string }>;
    pushErrorScope(kind: string): void;
    popErrorScope(): Promise<{ message: string } | null>;
  };
  bufferManager: {
    numBytesAllocated: number;
    numBytesUsed: number;
    numFreeBuffers: number;
    freeBuffers: Map<string, { destroy(): void }[]>;
  };
}

/** TensorFlow.js keeps each freed buffer for a tensor of just its size, and no two batches have the same sizes. */
const SPARE_BYTES = 2 ** 28;

/** TensorFlow.js's shaders read a row's number as a float. */
const MOST_ROWS = 2 ** 24;

function checkRows(rows: number): void {
  if (rows >= MOST_ROWS) throw new ToxspanError(`WebGPU cannot pick among ${rows} values at once. ${OUT_OF_MEMORY}`);
}

const firstLine = (text: string): string => text.trim().split('\n')[0];

/** Collects what goes wrong on a GPU, which otherwise goes on with zeros for results. */
class Watch {
  /** Once set, no matrix made so far can be trusted. */
  failure: ToxspanError | undefined;
  #open = false;
  #checked: Promise<unknown> = Promise.resolve();

  constructor(readonly backend: WebGpuBackend) {
    void backend.device.lost.then(({ message }) =>
      this.#fail(`The GPU was lost (${firstLine(message)}). Start again; training goes on from its last checkpoint`),
    );
  }

  #fail(message: string): void {
    this.failure ??= new ToxspanError(message);
  }

  /** Watches all that happens until the code under way yields. */
  start(): void {
    if (this.#open) return;
    for (const kind of ['validation', 'out-of-memory']) this.backend.device.pushErrorScope(kind);
    this.#open = true;
    queueMicrotask(() => this.#stop());
  }

  #stop(): void {
    if (!this.#open) return;
    const { device } = this.backend;
    this.#open = false;
    const errors = Promise.all([device.popErrorScope(), device.popErrorScope()]).then(([memory, invalid]) => {
      if (memory || /exceeds|larger than/.test(invalid?.message ?? ''))
        this.#fail(`The GPU ran out of memory (${firstLine((memory ?? invalid)?.message ?? '')}). ${OUT_OF_MEMORY}`);
      if (invalid) this.#fail(`WebGPU refused the work: ${firstLine(invalid.message)}`);
    });
    this.#checked = Promise.allSettled([this.#checked, errors]).then(() => {});
  }

  /** Settles as `work` does, unless anything so far has failed. */
  async check<T>(work: () => Promise<T>): Promise<T> {
    const { device } = this.backend;
    this.start();
    const result = work();
    this.#stop();
    await Promise.allSettled([this.#checked, result]);
    // A failed read may come a moment before the news that the device is lost.
    await result.catch(() => Promise.race([device.lost, new Promise((resume) => setTimeout(resume, 1000))]));
    this.#trim(this.failure ? 0 : SPARE_BYTES);
    if (this.failure) throw this.failure;
    return result;
  }

  #trim(spare: number): void {
    const pool = this.backend.bufferManager;
    if (pool.numBytesAllocated - pool.numBytesUsed <= spare) return;
    for (const buffers of pool.freeBuffers.values()) for (const buffer of buffers.splice(0)) buffer.destroy();
    Object.assign(pool, { numBytesAllocated: pool.numBytesUsed, numFreeBuffers: 0 });
  }
}

export class WebGpuKernels extends TensorKernels {
  readonly #watch: Watch;

  constructor(backend: WebGpuBackend, home?: WebGpuKernels) {
    super(home);
    this.#watch = home ? home.#watch : new Watch(backend);
  }

  override open(): WebGpuKernels {
    return new WebGpuKernels(this.#watch.backend, this.home as WebGpuKernels);
  }

  override get remote(): boolean {
    return true;
  }

  override get waits(): boolean {
    return true;
  }

  override get failed(): boolean {
    return this.#watch.failure !== undefined;
  }

  protected override box(compute: () => tf.Tensor): Boxed {
    this.#watch.start();
    return super.box(compute);
  }

  override gather(x: Boxed, picks: Int32Array): Boxed {
    checkRows(x.rows);
    return super.gather(x, picks);
  }

  override async fetch({ tensor }: Boxed): Promise<Float32Array> {
    // The caller may free its matrix before the values have come.
    const held = tf.keep(tensor.clone());
    try {
      return asFloats(await this.#watch.check(() => held.data()));
    } finally {
      held.dispose();
    }
  }
}
