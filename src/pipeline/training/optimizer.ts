// Applies gathered gradients to the weights, wherever those are. Of an embedding table, only the rows that the batch
// used are touched.
import type { Floats } from '../../backends/backend.js';
import type { Device } from '../../backends/device.js';
import type { DeviceWeights, Gradient } from '../../backends/device-weights.js';
import { Resident } from '../../backends/resident.js';
import { after, inTurn, type Later } from '../../common/later.js';
import { sumOfSquares } from '../../kernels/adam.js';
import { allFinite } from '../../kernels/scores.js';
import type { Parameter } from '../../steps/parameter.js';
import { RULES, type Update } from './rules.js';
import type { Settings } from './settings.js';

export class Optimizer {
  /** The running averages: one map of arrays, by parameter name, for each that the rule keeps. See `fetchSlots`. */
  slots: Map<string, Floats>[];
  readonly parameters: readonly Parameter[];
  readonly #residentSlots = new Map<Parameter, Resident[]>();

  constructor(
    parameters: readonly Parameter[],
    readonly settings: Settings,
  ) {
    this.parameters = parameters.filter(({ trainable }) => trainable);
    const zeros = ({ name, size, shape }: Parameter): [string, Floats] => [
      name,
      { data: new Float32Array(size), shape },
    ];
    this.slots = Array.from({ length: RULES[settings.optimizer].slots }, () => new Map(this.parameters.map(zeros)));
  }

  /**
   * Updates by the mean gradient of `texts` texts, at `factor` times each rate, and clears the gradients.
   * `step` counts from 1. Gives false, with the weights unchanged, if the gradient is not finite.
   */
  update(step: number, texts: number, factor: number): Later<boolean> {
    const { optimizer, clip, learningRate, groupRates, weightDecay = optimizer === 'adamw' ? 0.01 : 0 } = this.settings;
    const device = this.parameters.find(({ onDevice }) => onDevice?.holder)?.onDevice?.holder;
    const gradients = new Map<Parameter, Gradient>();
    const onDevice = device?.total(this.parameters, (k, parameter) => {
      const gradient = parameter.settleGradient(k);
      if (gradient) gradients.set(parameter, gradient);
      return gradient && k.sumOfSquares(gradient.values);
    });
    return after(onDevice ?? 0, (squares) => {
      const norm = Math.sqrt(this.parameters.reduce((sum, { touched }) => sum + sumOfSquares(touched.values), squares));
      if (!Number.isFinite(norm)) return false;
      const scale = (clip > 0 && norm / texts > clip ? clip / (norm / texts) : 1) / texts;
      const updateAll = (k?: Device): void => {
        for (const parameter of this.parameters) {
          const { shape, touched, group } = parameter;
          const rate = factor * (groupRates[group] ?? learningRate ?? parameter.learningRate);
          const update = { scale, rate, decay: shape.length > 1 ? weightDecay : 0, step };
          const gradient = gradients.get(parameter);
          if (k && gradient) this.#updateOnDevice(k, parameter, gradient, update);
          else if (touched.rows.length > 0) {
            for (const slot of this.#residentSlots.get(parameter) ?? []) slot.release();
            RULES[optimizer].inMemory(touched, [parameter.data, ...this.#slotsOf(parameter)], update);
          }
          parameter.clearGradient();
        }
      };
      if (device) device.within(updateAll);
      else updateAll();
      return true;
    });
  }

  #slotsOf({ name }: Parameter): Float32Array[] {
    return this.slots.map((slot) => (slot.get(name) as Floats).data);
  }

  #updateOnDevice(k: Device, parameter: Parameter, { picks, values }: Gradient, update: Update): void {
    const weights = parameter.onDevice as DeviceWeights;
    const slots =
      this.#residentSlots.get(parameter) ??
      this.#slotsOf(parameter).map((data) => new Resident(() => data, weights.rows, weights.width));
    this.#residentSlots.set(parameter, slots);
    const arrays = [weights, ...slots];
    k.tidy(() => {
      const before = arrays.map((array) => (picks ? k.gather(array.on(k), picks) : array.on(k)));
      for (const [i, result] of RULES[this.settings.optimizer].onDevice(k, values, before, update).entries())
        arrays[i].replace(k, picks ? k.place(arrays[i].on(k), picks, result) : result);
      return [];
    });
  }

  /** Whether every weight is finite. */
  async weightsAreFinite(): Promise<boolean> {
    const device = this.parameters.find(({ onDevice }) => onDevice?.device)?.onDevice?.device;
    if (!this.parameters.every((parameter) => parameter.onDevice?.device || allFinite(parameter.data))) return false;
    const squares = device?.total(
      this.parameters,
      (k, { onDevice }) => onDevice?.device && k.sumOfSquares(onDevice.on(k)),
    );
    return Number.isFinite(await (squares ?? 0));
  }

  /** Brings the weights back from a device. */
  async fetchWeights(): Promise<void> {
    await inTurn(this.parameters, ({ onDevice }) => onDevice?.fetch());
  }

  /** Brings `slots` up to date. */
  async fetchSlots(): Promise<void> {
    await inTurn([...this.#residentSlots.values()].flat(), (slot) => slot.fetch());
  }

  /** Ends the run. The weights come back if they can, and the device keeps nothing of what the optimiser changed. */
  async close(): Promise<void> {
    try {
      await this.fetchWeights();
    } finally {
      for (const slot of [...this.#residentSlots.values()].flat()) slot.drop();
      for (const parameter of this.parameters) {
        parameter.clearGradient();
        parameter.onDevice?.drop();
      }
    }
  }
}
