// A pipeline's steps, and the check that they fit together.
import { type Backend, supplies } from '../backends/backend.js';
import { OptionError, quote } from '../common/errors.js';
import type { Decoder, Encoder, Head, ScoreHead, Step, Tokenizer } from '../steps/types.js';

export interface Plan {
  tokenizer: Tokenizer;
  /** Side by side, on the text. */
  embed: readonly Encoder[];
  /** One after another, on the vectors. */
  encode: readonly Encoder[];
  head: Head;
  decoder: Decoder;
  /** More heads on the same vectors, by name. One that finds spans uses its own decoder. */
  heads: Readonly<Record<string, Head | ScoreHead>>;
}

export const findsSpans = (head: Head | ScoreHead): head is Head => 'decoder' in head;

export function stepsOf({ tokenizer, embed, encode, head, decoder, heads }: Plan): Step[] {
  return [tokenizer, ...embed, ...encode, head, decoder, ...Object.values(heads)];
}

function fail(reason: string): never {
  throw new OptionError(`pipeline: ${reason}`);
}

function checkRole(role: string, step: Step, members: string[]): void {
  if (typeof step === 'function') fail(`${role} was given a function, not a step; call it first`);
  if (typeof step !== 'object' || typeof step?.name !== 'string')
    fail(`${role} must be an object with a name, but is ${quote(step)}`);
  const missing = members.find((member) => !(member in step));
  if (missing) fail(`${quote(step.name)} cannot be ${role}: it has no ${quote(missing)}`);
}

export function checkPlan(plan: Plan, backend: Backend): void {
  const { tokenizer, embed, encode, head, decoder, heads } = plan;
  if (embed.length === 0) fail('nothing reads the text; add an encoder with .embed()');
  if (!head) fail('there is no head; add one with .head()');
  if (backend instanceof Promise) fail('the back end is a promise; await it first');
  checkRole('the back end', backend, ['provides', 'run', 'input', 'concat', 'linear', 'scale']);
  checkRole('the tokenizer', tokenizer, ['tokenize']);
  for (const encoder of [...embed, ...encode]) checkRole('an encoder', encoder, ['create', 'reads']);
  checkRole('the head', head, ['create', 'output']);
  checkRole('the decoder', decoder, ['decode', 'reads']);
  for (const [name, other] of Object.entries(heads)) {
    // Every object of targets would seem to have a `constructor`.
    if (!/^[A-Za-z][\w-]*$/.test(name) || name in {}) fail(`a head's name must be a plain word, but is ${quote(name)}`);
    checkRole(`the head ${quote(name)}`, other, ['create']);
    if (!supplies(backend, 'ops')) fail(`several heads need a back end with ops, but ${quote(backend.name)} has none`);
  }
  for (const { name, reads } of embed) {
    if (reads !== 'text') fail(`${quote(name)} reads vectors, so it belongs under .encode(), not .embed()`);
  }
  for (const { name, reads } of encode) {
    if (reads !== 'vectors') fail(`${quote(name)} reads the text, so it belongs under .embed(), not .encode()`);
  }
  if (decoder.reads !== head.output) {
    fail(
      `the decoder ${quote(decoder.name)} reads ${decoder.reads}, but the head ${quote(head.name)} gives ${head.output}`,
    );
  }
  for (const { name, requires } of stepsOf(plan)) {
    if (requires && !supplies(backend, requires)) {
      fail(`${quote(name)} needs a back end with ${requires}, but ${quote(backend.name)} has none; see loadBackend`);
    }
  }
}
