// Option checks for the primitives, which stay free of a schema library so that they bundle small.
import { OptionError, quote } from './errors.js';

/** Returns `value` if it is one of `choices`. `what` reads like `spansToTags: align`. */
export function oneOf<const T extends string>(what: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw new OptionError(`${what} must be one of ${choices.join(', ')}, but is ${quote(value)}`);
}

/** Refuses a misspelt option, which would otherwise act as its default. */
export function knownKeys<T extends object>(caller: string, options: T, keys: readonly (keyof T & string)[]): void {
  if (typeof options !== 'object' || options === null) {
    throw new OptionError(`${caller}: options must be an object with any of ${keys.join(', ')}`);
  }
  for (const key in options) {
    if (!keys.includes(key)) {
      throw new OptionError(`${caller}: unknown option ${quote(key)}; the options are ${keys.join(', ')}`);
    }
  }
}
