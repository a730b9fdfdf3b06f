// Gives steps the parameters that they declare: new ones, fitted ones, or a saved model's.
import { quote, ToxspanError } from '../common/errors.js';
import type { Random } from '../kernels/random.js';
import type { Floats } from '../kernels/scores.js';
import { Parameter } from '../steps/parameter.js';
import type { ModuleContext, Step } from '../steps/types.js';
import type { SavedWeights } from './weights.js';

/** The random stream for a new model's weights, or a trained model's weights by their full names. */
export type Start = Random | { get(name: string, tagAxes: readonly number[]): SavedWeights | undefined };

/** Returns a function that makes one step's `parameter`. All that the steps declare is added to `parameters`. */
export function declarer(parameters: Parameter[], start: Start) {
  const isNew = typeof start === 'function';
  return (prefix: string, step: Step, fitted?: ReadonlyMap<string, Floats>): ModuleContext['parameter'] =>
    (ownName, shape, { init, group = step.name, trainable = true, learningRate, tagAxes = [] } = {}) => {
      const name = `${prefix}.${ownName}`;
      if (parameters.some((other) => other.name === name)) {
        throw new ToxspanError(`${quote(step.name)} declares the parameter ${quote(ownName)} twice`);
      }
      const given = isNew ? fitted?.get(ownName) : start.get(name, tagAxes);
      if (given && `${given.shape}` !== `${shape}`) {
        throw new ToxspanError(
          `the weights ${name} have the shape [${given.shape}], but ${step.name} needs [${shape}]`,
        );
      }
      if (!given && !isNew) throw new ToxspanError(`the weights ${name} of ${step.name} are missing`);
      const zeros = new Float32Array(given ? 0 : shape.reduce((a, b) => a * b, 1));
      if (init && isNew) for (let i = 0; i < zeros.length; i++) zeros[i] = init(start);
      const parameter = new Parameter(name, given?.data ?? zeros, shape, group, trainable, learningRate);
      parameters.push(parameter);
      return parameter;
    };
}
