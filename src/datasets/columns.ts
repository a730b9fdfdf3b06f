// Finds the text and spans among a record's columns or keys, and keeps the others clear of ours.
import { quote, ToxspanError } from '../common/errors.js';
import type { ReadContext } from './types.js';

type Role = 'text' | 'spans';

export const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

export const columnName = (role: Role, context: ReadContext): string => context[`${role}Column`] ?? role;

/** The names that stand for `wanted`: itself, or failing that any that differ in case and spacing alone. */
export function matchingNames(names: readonly string[], wanted: string): string[] {
  const exact = names.filter((name) => name === wanted);
  return exact.length > 0 ? exact : names.filter((name) => fold(name) === fold(wanted));
}

function missingColumn(role: Role, names: readonly string[], context: ReadContext): ToxspanError {
  const found = names.slice(0, 12).map(quote).join(', ') + (names.length > 12 ? ', …' : '');
  return new ToxspanError(
    `no ${quote(columnName(role, context))} column among ${found || 'none'}; name the right one with --${role}-column (${role}Column)`,
  );
}

/** The name under which a record has its text or spans. It may lack one that is neither needed nor asked for. */
export function findColumn(role: Role, names: readonly string[], context: ReadContext): string | undefined {
  const found = matchingNames(names, columnName(role, context));
  if (found.length > 1) {
    throw new ToxspanError(`${found.map(quote).join(' and ')} could each be the ${role} column; rename one`);
  }
  if (found.length === 0 && (context.needs[role] || context[`${role}Column`] !== undefined)) {
    throw missingColumn(role, names, context);
  }
  return found[0];
}

/** Returns a function that gives each name back, or if it is taken, as `name_2`, `name_3` and so on. */
export function uniqueNames(reserved: readonly string[] = []): (name: string) => string {
  const nextCopy = new Map(reserved.map((name) => [name, 2]));
  return (name) => {
    let free = name;
    let copy = nextCopy.get(name) ?? 2;
    while (nextCopy.has(free)) free = `${name}_${copy++}`;
    nextCopy.set(free, 2).set(name, copy);
    return free;
  };
}
