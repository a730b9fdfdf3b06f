// Checks of single arguments. An object of options is checked by `parseOptions`.
import { OptionError, quote, ToxspanError } from './errors.js';

/** Returns `value` if it is one of `choices`. `what` reads like `schemeTags: the scheme`. */
export function oneOf<const T extends string>(what: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw new OptionError(`${what} must be one of ${choices.join(', ')}, but is ${quote(value)}`);
}

/**
 * For a function without options, which passes the argument after its last. `map` and `reduce` put an index there, and
 * that is let through.
 */
export function noOptions(caller: string, extra: unknown): void {
  const [key] = typeof extra === 'object' && extra !== null && !Array.isArray(extra) ? Object.keys(extra) : [];
  if (key !== undefined) throw new OptionError(`${caller}: unknown option ${quote(key)}; it takes no options`);
}

/** `what` reads like `tagsToSpans: tags`. */
export function checkList(what: string, value: unknown): void {
  if (!Array.isArray(value)) throw new ToxspanError(`${what} must be an array, but is ${quote(value)}`);
}

/** For the name of a file or folder. `what` reads like `loadModel: the folder`. */
export function checkPath(what: string, value: unknown): void {
  if (typeof value !== 'string') throw new OptionError(`${what} must be a path, as a string, but is ${quote(value)}`);
}
