// An array in ordinary memory whose copy stays on a device from pass to pass.
import { after, type Later } from '../common/later.js';
import type { Device } from './device.js';
import type { Matrix } from './kernels.js';

interface Copy {
  device: Device;
  matrix: Matrix;
}

/** Callers dispose nothing, so a copy is freed when its owner is collected. */
const collected = /* @__PURE__ */ new FinalizationRegistry<Partial<Copy>>(({ device, matrix }) => {
  if (matrix) device?.free(matrix);
});

export class Resident implements Matrix {
  readonly #copy: Partial<Copy> = {};
  /** Whether the device has newer values than ordinary memory. */
  #ahead = false;

  constructor(
    /** The array in ordinary memory. */
    readonly values: () => Float32Array,
    readonly rows: number,
    readonly width: number,
  ) {
    collected.register(this, this.#copy);
  }

  /** The device that has a copy. */
  get device(): Device | undefined {
    return this.#copy.device;
  }

  /** The copy, which is made if there is none. It lasts until `replace` or `drop`. */
  on(kernels: Device): Matrix {
    if (this.#copy.device !== kernels.home) {
      this.drop();
      this.#copy.matrix = kernels.keep(() => kernels.load(this.rows, this.width, this.values()));
      this.#copy.device = kernels.home;
    }
    return this.#copy.matrix as Matrix;
  }

  /** Makes these the values, on the device alone. */
  replace(kernels: Device, values: Matrix): void {
    const matrix = kernels.keep(() => kernels.reshape(values, this.rows, this.width));
    this.drop();
    Object.assign(this.#copy, { device: kernels.home, matrix });
    this.#ahead = true;
  }

  /** Brings ordinary memory up to date. */
  fetch(): Later<void> {
    const { device, matrix } = this.#copy;
    if (!this.#ahead || !device || !matrix) return;
    return after(
      device.within((kernels) => kernels.fetch(matrix)),
      (values) => {
        this.values().set(values);
        this.#ahead = false;
      },
    );
  }

  /**
   * For one who may change the array. Where the device has newer values and cannot be read at once, the array stays as
   * the last `fetch` left it.
   */
  release(): void {
    if (this.#ahead && this.device?.waits) return;
    this.fetch();
    this.drop();
  }

  /** Frees the copy, and forgets whatever was not fetched. */
  drop(): void {
    const { device, matrix } = this.#copy;
    if (matrix) device?.free(matrix);
    Object.assign(this.#copy, { device: undefined, matrix: undefined });
    this.#ahead = false;
  }
}
