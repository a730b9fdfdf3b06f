// The network's last two layers at prediction. Most local units are zero, so only the others are multiplied out.
import { type Activations, FIRST_LABEL, LABELS, type Layers, LOCAL, summarize, TOP } from './network.js';

export class TopLayer {
  /** The top matrix as [inputs, outputs]. */
  readonly #columns: Float64Array;
  readonly #active = new Int32Array(LOCAL);
  readonly #units = new Float64Array(TOP);

  constructor(
    readonly layers: Layers,
    readonly values: Activations,
  ) {
    this.#columns = Float64Array.from(layers.top, (_, at) => layers.top[(at % TOP) * LOCAL + Math.floor(at / TOP)]);
  }

  /** Takes in a passage, whose `vectors` and `local` units are filled in. */
  open(words: number): void {
    summarize(this.layers, this.values, words);
  }

  /** Works out one word's top units, which `output` and `label` then read. */
  select(word: number): void {
    const { local, topBias } = this.values;
    const columns = this.#columns;
    const active = this.#active;
    const units = this.#units;
    const start = word * LOCAL;
    let count = 0;
    for (let i = 0; i < LOCAL; i++) {
      active[count] = i;
      count += +(local[start + i] > 0);
    }
    for (let unit = 0; unit < TOP; unit += 4) {
      let a = topBias[unit];
      let b = topBias[unit + 1];
      let c = topBias[unit + 2];
      let d = topBias[unit + 3];
      for (let k = 0; k < count; k++) {
        const value = local[start + active[k]];
        const at = active[k] * TOP + unit;
        a += columns[at] * value;
        b += columns[at + 1] * value;
        c += columns[at + 2] * value;
        d += columns[at + 3] * value;
      }
      units[unit] = (a + Math.abs(a)) / 2;
      units[unit + 1] = (b + Math.abs(b)) / 2;
      units[unit + 2] = (c + Math.abs(c)) / 2;
      units[unit + 3] = (d + Math.abs(d)) / 2;
    }
  }

  output(index: number): number {
    const { output, outputBias } = this.layers;
    const units = this.#units;
    let sum = outputBias[index];
    for (let i = 0; i < TOP; i++) sum += output[index * TOP + i] * units[i];
    return sum;
  }

  label(): (typeof LABELS)[number] {
    let [best, most] = [0, -Infinity];
    for (let label = 0; label < LABELS.length; label++) {
      const logit = this.output(FIRST_LABEL + label);
      if (logit <= most) continue;
      best = label;
      most = logit;
    }
    return LABELS[best];
  }
}
