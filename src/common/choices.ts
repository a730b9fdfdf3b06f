// Checks of options and arguments for the primitives, which use no schema library so that they bundle small.
import { OptionError, quote, ToxspanError } from './errors.js';

/** Returns `value` if it is one of `choices`. `what` reads like `spansToTags: align`. */
export function oneOf<const T extends string>(what: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw new OptionError(`${what} must be one of ${choices.join(', ')}, but is ${quote(value)}`);
}

/** Refuses a misspelt option, which would otherwise act as its default. */
export function knownKeys<T extends object>(caller: string, options: T, keys: readonly (keyof T & string)[]): void {
  if (typeof options !== 'object' || options === null) {
    throw new OptionError(
      `${caller}: options must be an object with any of ${keys.join(', ')}, but are ${quote(options)}`,
    );
  }
  for (const key in options) {
    if (!keys.includes(key)) {
      throw new OptionError(`${caller}: unknown option ${quote(key)}; the options are ${keys.join(', ')}`);
    }
  }
}

/**
 * For a function without options, which passes the argument after its last. `map` and `reduce` put an index there, and
 * that is let through.
 */
export function noOptions(caller: string, extra: unknown): void {
  const [key] = typeof extra === 'object' && extra !== null && !Array.isArray(extra) ? Object.keys(extra) : [];
  if (key !== undefined) throw new OptionError(`${caller}: unknown option ${quote(key)}; it takes no options`);
}

/** `what` reads like `scoreTags: strict`. */
export function checkFlag(what: string, value: unknown): void {
  if (value !== undefined && typeof value !== 'boolean') {
    throw new OptionError(`${what} must be true or false, but is ${quote(value)}`);
  }
}

/** For options that are taken apart before their keys are checked. */
export function checkOptions(caller: string, options: unknown): void {
  if (typeof options !== 'object' || options === null) {
    throw new OptionError(`${caller}: options must be an object, but are ${quote(options)}`);
  }
}

/** `what` reads like `tagsToSpans: tags`. */
export function checkList(what: string, value: unknown): void {
  if (!Array.isArray(value)) throw new ToxspanError(`${what} must be an array, but is ${quote(value)}`);
}

/** For the name of a file or folder. `what` reads like `loadModel: the folder`. */
export function checkPath(what: string, value: unknown): void {
  if (typeof value !== 'string') throw new OptionError(`${what} must be a path, as a string, but is ${quote(value)}`);
}
