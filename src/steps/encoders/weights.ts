// A pipeline's parameters, in the form that networks and embedding tables use.
import type { Backend } from '../../backends/backend.js';
import type { Parameter } from '../parameter.js';
import type { ModuleContext, ParameterOptions } from '../types.js';

/** Rows of a table, as [ids, width]. Only those rows enter the pass, and only they get a gradient. */
export function lookUp<Value>(backend: Backend<Value>, table: Parameter, ids: ArrayLike<number>): Value {
  const width = table.rowWidth;
  const data = new Float32Array(ids.length * width);
  for (let i = 0; i < ids.length; i++) data.set(table.data.subarray(ids[i] * width, (ids[i] + 1) * width), i * width);
  const scatter = (gradient: Float32Array): void => {
    for (let i = 0; i < ids.length; i++) table.addRowGradient(ids[i], gradient, i * width);
  };
  return backend.input({ data, shape: [ids.length, width] }, table.trainable ? scatter : undefined);
}

/** Lets a network declare its weights as a step's parameters. */
export function declareIn<Value>(
  context: ModuleContext<Value>,
): (
  name: string,
  shape: number[],
  init?: ParameterOptions['init'],
) => { read(): Value; rows(ids: ArrayLike<number>): Value } {
  return (name, shape, init) => {
    const parameter = context.parameter(name, shape, { init });
    return { read: () => parameter.on(context.backend), rows: (ids) => lookUp(context.backend, parameter, ids) };
  };
}
