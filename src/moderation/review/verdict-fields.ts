// Puts a detector's verdict among a row's fields, clear of the user's own.
import { uniqueNames } from '../../datasets/columns.js';
import type { Verdict } from '../../display/flag.js';

type Fields = Record<string, unknown>;

const NAMES = ['attributes', 'flagged'] as const;

/** The name, then the name with one prefix more, for as long as the row has such a field, and the first that it lacks. */
const namesFrom = (name: string, fields: Fields): string[] =>
  Object.hasOwn(fields, name) ? [name, ...namesFrom(`toxspan_${name}`, fields)] : [name];

/** An object of scores with our keys in our order, or its JSON in a CSV cell. */
function isOurs(value: unknown, { attributes }: Verdict): boolean {
  const keys = Object.keys(attributes);
  if (typeof value !== 'string') return value instanceof Object && `${Object.keys(value)}` === `${keys}`;
  return value.replace(/:[\d.e-]+/g, '') === `{"${keys.join('","')}"}`;
}

/** The verdict of an earlier run is no field of the user's, and would be stale beside the new spans. */
function withoutEarlier(fields: Fields, verdict: Verdict): Fields {
  const earlier = NAMES.map((name) => namesFrom(name, fields).at(-2));
  if (earlier[0] === undefined || !isOurs(fields[earlier[0]], verdict)) return fields;
  return Object.fromEntries(Object.entries(fields).filter(([key]) => !earlier.includes(key)));
}

/** Returns a function that gives a row's fields with its verdict. In a `table`, the first row settles the names. */
export function verdictFields(table: boolean): (fields: Fields | undefined, verdict: Verdict) => Fields {
  let names: string[] | undefined;
  return (given = {}, verdict) => {
    const fields = withoutEarlier(given, verdict);
    if (!names || !table) names = NAMES.map((name) => namesFrom(name, fields).pop() ?? name);
    const [attributes, flagged] = names;
    const ours = { [attributes]: verdict.attributes, [flagged]: verdict.flagged };
    if (!names.some((name) => Object.hasOwn(fields, name))) return { ...fields, ...ours };
    // The table has no column for this field, which the writer reports.
    const unique = uniqueNames(names);
    return { ...Object.fromEntries(Object.entries(fields).map(([key, value]) => [unique(key), value])), ...ours };
  };
}
