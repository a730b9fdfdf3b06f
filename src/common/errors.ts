// The errors that the library raises on purpose.

/** Bad input: a text, span, score array, file or model that cannot be used. The message names the cause. */
export class ToxspanError extends Error {
  override name = 'ToxspanError';
}

/** A wrong call: an unknown option, or steps that do not fit together. */
export class OptionError extends ToxspanError {
  override name = 'OptionError';
}

/** A value as it should stand in a message: quoted, on one line, and short. */
export function quote(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value);
  try {
    return String(value);
  } catch {
    // It has no `toString`, holds a symbol, or is nested too deep.
    return 'an object';
  }
}

/** Runs `work`, and puts `place` (a file and line, say) before the message of any ToxspanError from it. */
export function locate<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof ToxspanError) error.message = `${place}: ${error.message}`;
    throw error;
  }
}
