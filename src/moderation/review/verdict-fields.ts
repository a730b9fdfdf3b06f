// Puts a detector's verdict among a row's fields, clear of the user's own.
import { uniqueNames } from '../../datasets/columns.js';
import { stringifyJson } from '../../datasets/json.js';
import { ATTRIBUTES } from '../../detector/attributes.js';
import type { Verdict } from '../../display/verdict.js';

type Fields = Record<string, unknown>;

/** A value's JSON, or a CSV cell that holds it, with each number as 0. */
const shapeOf = (value: unknown = ''): string =>
  (typeof value === 'string' ? value : stringifyJson(value)).replace(/:[\d.e-]+/g, ':0');

const listOf = (item: string): RegExp => new RegExp(String.raw`^\[(?:\{${item}\},?)*\]$`);

/** Our fields, each with the shape by which an earlier run's is told from the user's own. */
const SHAPES = {
  attributes: new RegExp(String.raw`^\{${ATTRIBUTES.map((name) => `"${name}":0`)}\}$`),
  flagged: /^(?:true|false)$/i,
  reasons: listOf(String.raw`"by":"\w+","score":0`),
  unscored: listOf(String.raw`"start":0,"end":0,"reason":"\w+"`),
};
const NAMES = Object.keys(SHAPES) as (keyof Verdict)[];

/** The name, then the name with one prefix more, for as long as the row has such a field, and the first that it lacks. */
const namesFrom = (name: string, fields: Fields): string[] =>
  Object.hasOwn(fields, name) ? [name, ...namesFrom(`toxspan_${name}`, fields)] : [name];

/** The verdict of an earlier run is no field of the user's, and would be stale beside the new spans. */
function withoutEarlier(fields: Fields): Fields {
  const earlier = NAMES.map((name) => {
    const last = namesFrom(name, fields).at(-2);
    return last !== undefined && SHAPES[name].test(shapeOf(fields[last])) && last;
  });
  return earlier[0] ? Object.fromEntries(Object.entries(fields).filter(([key]) => !earlier.includes(key))) : fields;
}

/** Returns a function that gives a row's fields with its verdict. In a `table`, the first row settles the names. */
export function verdictFields(table: boolean): (fields: Fields | undefined, verdict: Verdict) => Fields {
  let names: string[] | undefined;
  return (given = {}, verdict) => {
    const fields = withoutEarlier(given);
    if (!names || !table) names = NAMES.map((name) => namesFrom(name, fields).pop() ?? name);
    const ours = Object.fromEntries(names.map((name, i) => [name, verdict[NAMES[i]]]));
    if (!names.some((name) => Object.hasOwn(fields, name))) return { ...fields, ...ours };
    // The table has no column for this field, which the writer reports.
    const unique = uniqueNames(names);
    return { ...Object.fromEntries(Object.entries(fields).map(([key, value]) => [unique(key), value])), ...ours };
  };
}
