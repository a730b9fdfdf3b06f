// A parameter's weights on a device, with the gradient that the batch has gathered for them there.
import type { Device } from './device.js';
import type { Matrix } from './kernels.js';
import { Resident } from './resident.js';
import type { Node, Tape } from './tape.js';

/** A gradient of the listed rows, or else of all the weights. */
export interface Gradient {
  picks?: Int32Array;
  values: Matrix;
}

export class DeviceWeights extends Resident {
  /** At most one of them is of all the weights. */
  #gradients: Gradient[] = [];
  #holder: Device | undefined;

  /** Brings the weights into a pass, in any shape of their size. */
  read(tape: Tape, trainable: boolean, shape: number[]): Node {
    const k = tape.kernels as Device;
    const width = shape.at(-1) ?? 1;
    const weights = k.reshape(this.on(k), (this.rows * this.width) / width, width);
    return tape.leaf(weights, trainable ? (values) => this.addGradient(k, { values }) : undefined, shape);
  }

  /** Brings rows of a table into a pass. */
  gather(tape: Tape, trainable: boolean, picks: Int32Array): Node {
    const k = tape.kernels as Device;
    return tape.leaf(
      k.gather(this.on(k), picks),
      trainable ? (values) => this.addGradient(k, { picks, values }) : undefined,
    );
  }

  addGradient(k: Device, { picks, values }: Gradient): void {
    const whole = picks ? undefined : this.#gradients.find((gradient) => !gradient.picks);
    const kept = k.keep(() => {
      const shaped = k.reshape(values, picks?.length ?? this.rows, this.width);
      return whole ? k.add(whole.values, shaped) : shaped;
    });
    this.#holder = k.home;
    if (!whole) return void this.#gradients.push({ picks, values: kept });
    k.free(whole.values);
    whole.values = kept;
  }

  /** The device that holds a gradient, if any has been gathered. */
  get holder(): Device | undefined {
    return this.#holder;
  }

  /** The sum of what has been gathered, in which no row is listed twice. It lasts until the next gradient is added. */
  gradient(k: Device): Gradient {
    const whole = this.#gradients.find(({ picks }) => !picks);
    const parts = this.#gradients.filter(({ picks }) => picks);
    if (parts.length === 0) return whole as Gradient;
    const listed = Int32Array.from(parts.flatMap(({ picks }) => [...(picks as Int32Array)]));
    const all = parts.map(({ values }) => values);
    const joined = all.length > 1 ? k.concat(all, 0) : all[0];
    if (whole) return { values: k.add(whole.values, k.scatter(joined, listed, this.rows)) };
    const places = new Map([...new Set(listed)].map((row, place) => [row, place]));
    const picks = listed.map((row) => places.get(row) as number);
    return { picks: Int32Array.from(places.keys()), values: k.scatter(joined, picks, places.size) };
  }

  /** Makes that sum the only gradient, so that it is worked out once. */
  settle(k: Device): Gradient {
    const { picks, values } = this.gradient(k);
    const settled = { picks, values: k.keep(() => k.reshape(values, values.rows, values.width)) };
    this.clearGradient();
    this.#gradients = [settled];
    this.#holder = k.home;
    return settled;
  }

  clearGradient(): void {
    for (const { values } of this.#gradients) this.#holder?.free(values);
    this.#gradients = [];
    this.#holder = undefined;
  }
}
