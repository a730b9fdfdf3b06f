// The errors that the library raises on purpose.

/** Bad input: a text, span, score array, file or model that cannot be used. The message names the cause. */
export class ToxspanError extends Error {
  override name = 'ToxspanError';
}

/** A wrong call: an unknown option, or steps that do not fit together. */
export class OptionError extends ToxspanError {
  override name = 'OptionError';
}

const LONGEST = 60;

const shortened = (text: string): string => (text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text);

/** Stops once there is enough to show, so that a large or circular value costs no more than a small one. */
function show(value: unknown, depth: number): string {
  if (typeof value === 'string') return JSON.stringify(shortened(value));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (value === undefined) return 'missing';
  if (typeof value !== 'object' || value === null) return String(value);
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  const list = kind.endsWith('Array');
  if (!list && kind !== 'Object') return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
  const parts: string[] = [];
  for (const key of list ? (value as unknown[]).keys() : Object.keys(value)) {
    const enough = depth === 0 || `${parts}`.length > LONGEST;
    parts.push(enough ? '…' : (list ? '' : `${shortened(`${key}`)}: `) + show(value[key as never], depth - 1));
    if (enough) break;
  }
  if (list) return `${kind === 'Array' ? '' : `${kind} `}[${parts.join(', ')}]`;
  return parts.length > 0 ? `{ ${parts.join(', ')} }` : '{}';
}

/** A value as it should stand in a message, after "is": as it is written in code, on one line, and short. */
export function quote(value: unknown): string {
  try {
    return show(value, 2);
  } catch {
    // One of its getters throws.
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
