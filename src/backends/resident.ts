// An array in ordinary memory whose copy stays on a device from pass to pass.
import { after, type Later } from '../common/later.js';
import type { Device } from './device.js';
import type { Matrix } from './kernels.js';

interface Copy {
  device: Device;
  matrix: Matrix;
}

/** Callers dispose nothing, so a copy is freed when its owner is collected. Some runtimes have no registry, and no device. */
let collected: FinalizationRegistry<Partial<Copy>> | undefined;

function free({ device, matrix }: Partial<Copy>): void {
  if (matrix) device?.free(matrix);
}

export class Resident implements Matrix {
  readonly #copy: Partial<Copy> = {};
  /** Whether the device has newer values than ordinary memory. */
  #ahead = false;
  #registered = false;

  constructor(
    /** The array in ordinary memory. */
    readonly values: () => Float32Array,
    readonly rows: number,
    readonly width: number,
  ) {}

  /** The device that has a copy. */
  get device(): Device | undefined {
    return this.#copy.device;
  }

  /** The copy, which is made if there is none. It lasts until `replace` or `drop`. */
  on(kernels: Device): Matrix {
    if (this.#copy.device !== kernels.home) {
      this.#hold(
        kernels,
        kernels.keep(() => kernels.load(this.rows, this.width, this.values())),
      );
    }
    return this.#copy.matrix as Matrix;
  }

  /** Makes these the values, on the device alone. */
  replace(kernels: Device, values: Matrix): void {
    this.#hold(
      kernels,
      kernels.keep(() => kernels.reshape(values, this.rows, this.width)),
    );
    this.#ahead = true;
  }

  #hold({ home: device }: Device, matrix: Matrix): void {
    this.drop();
    Object.assign(this.#copy, { device, matrix });
    collected ??= new FinalizationRegistry(free);
    if (!this.#registered) collected.register(this, this.#copy);
    this.#registered = true;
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
    free(this.#copy);
    Object.assign(this.#copy, { device: undefined, matrix: undefined });
    this.#ahead = false;
  }
}
