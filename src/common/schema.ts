// The one checker of options: valibot schemas, with readable messages.
import * as v from 'valibot';
import { OptionError, quote } from './errors.js';

/** Any value that JSON can hold. */
export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
/** A JSON object. A key whose value is undefined is not saved. */
export type JsonObject = { readonly [key: string]: Json | undefined };

export const count = v.pipe(v.number(), v.integer('must be a whole number'), v.minValue(0, 'must be 0 or more'));
export const size = v.pipe(v.number(), v.integer('must be a whole number'), v.minValue(1, 'must be 1 or more'));
export const amount = v.pipe(v.number(), v.finite('must be finite'), v.minValue(0, 'must be 0 or more'));
export const probability = v.pipe(amount, v.maxValue(1, 'must be 1 or less'));
export const dropoutRate = v.pipe(amount, v.ltValue(1, 'must be less than 1'));

/** For an option whose value is checked where it is read, such as scores whose shape depends on other input. */
export const unchecked = v.optional(v.any());

/** The options with their defaults filled in. Use `v.strictObject`, so that an unknown key is an error. */
export function parseOptions<S extends v.GenericSchema>(caller: string, schema: S, options: unknown): v.InferOutput<S> {
  const result = v.safeParse(schema, options, { abortEarly: true });
  if (result.success) return result.output;
  throw new OptionError(`${caller}: ${describe(schema, options, result.issues[0])}`);
}

const KINDS: Record<string, string> = {
  Array: 'a list',
  Function: 'a function',
  Object: 'an object',
  boolean: 'true or false',
  number: 'a number',
  string: 'a string',
};

function expectation({ type, expects }: Pick<v.GenericSchema, 'type' | 'expects'>): string {
  return type === 'picklist'
    ? `one of ${expects.replace(/[()"]/g, '').replaceAll(' |', ',')}`
    : (KINDS[expects] ?? expects);
}

function describe(schema: v.GenericSchema, options: unknown, issue: v.BaseIssue<unknown>): string {
  const entries: v.ObjectEntries = 'entries' in schema ? Object(schema.entries) : {};
  const known = Object.keys(entries).join(', ');
  const key = v.getDotPath(issue);
  if (key === null && issue.expected === 'Object') {
    return `options must be an object${known && ` with any of ${known}`}, but are ${quote(options)}`;
  }
  // A misspelt name comes first, since it is often why another is missing.
  const stranger =
    schema.type === 'strict_object' && Object.keys(Object(options)).find((name) => !Object.hasOwn(entries, name));
  if (stranger)
    return `unknown option ${quote(stranger)}; ${known ? `the options are ${known}` : 'it takes no options'}`;
  if (issue.expected === 'never') return `unknown option ${quote(key)}`;
  if (key !== null && issue.input === undefined) {
    const entry = entries[key];
    return entry?.type === 'picklist' ? `${key} must be ${expectation(entry)}, but is missing` : `${key} is missing`;
  }
  const rule =
    issue.kind === 'schema'
      ? `must be ${expectation({ type: issue.type, expects: `${issue.expected}` })}`
      : issue.message;
  return `${key ?? 'the options'} ${rule}, but is ${quote(issue.input)}`;
}
