// Checks the configs of steps, training and saved models against valibot schemas, with readable messages.
import * as v from 'valibot';
import { OptionError, quote } from './errors.js';

export type Json = string | number | boolean | null | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined };

export const count = v.pipe(v.number(), v.integer('must be a whole number'), v.minValue(0, 'must be 0 or more'));
export const size = v.pipe(v.number(), v.integer('must be a whole number'), v.minValue(1, 'must be 1 or more'));
export const amount = v.pipe(v.number(), v.finite('must be finite'), v.minValue(0, 'must be 0 or more'));
export const probability = v.pipe(amount, v.maxValue(1, 'must be 1 or less'));
export const dropoutRate = v.pipe(amount, v.ltValue(1, 'must be less than 1'));

/** The options with their defaults filled in. Use `v.strictObject`, so that an unknown key is an error. */
export function parseOptions<S extends v.GenericSchema>(caller: string, schema: S, options: unknown): v.InferOutput<S> {
  const result = v.safeParse(schema, options, { abortEarly: true });
  if (result.success) return result.output;
  throw new OptionError(`${caller}: ${describe(schema, result.issues[0])}`);
}

function describe(schema: v.GenericSchema, issue: v.BaseIssue<unknown>): string {
  const key = v.getDotPath(issue) ?? 'the options';
  if (issue.expected === 'never') {
    if (issue.path?.length !== 1 || !('entries' in schema)) return `unknown option ${quote(key)}`;
    const known = Object.keys(Object(schema.entries)).join(', ');
    return `unknown option ${quote(key)}; ${known ? `the options are ${known}` : 'it takes no options'}`;
  }
  if (issue.input === undefined) return `${key} ${issue.path ? 'is' : 'are'} missing`;
  const rule = issue.kind === 'schema' ? `must be ${issue.expected}` : issue.message;
  return `${key} ${rule}, but is ${quote(issue.input)}`;
}
