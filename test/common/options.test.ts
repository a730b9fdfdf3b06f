// Every export refuses an option that it does not know, and each option that it knows changes what it does.
import { inspect } from 'node:util';
import { OptionError, ToxspanError } from 'toxspan';
import { describe, expect, test, vi } from 'vitest';
import { settle, subjects } from './exports.js';
import { Beside, CALLED, ELSEWHERE, OPTIONS } from './options.js';
import { validCalls } from './valid-calls.js';

/** TensorFlow.js, a training run, a report or `JSON.stringify` calls these, or each of their arguments is a step. */
const NOT_FOR_OPTIONS =
  /^(CheckpointStore\..*|CrfLayer\.loss|Crf\.toJSON|(Model|Ensemble|Vote)\.read|PipelineBuilder\.(embed|encode)|Model\.checkPretrained|Detector\.sweep)$/;

const names = [...subjects.keys()].filter((name) => !NOT_FOR_OPTIONS.test(name));

/** The message with which a call refuses the option `bogus`. */
async function refusal(name) {
  const [call, length] = subjects.get(name);
  const { args = validCalls[name] ?? Array(length).fill('x'), base } = OPTIONS[name] ?? {};
  const error = await (async () => settle(await call(...args, { ...base, bogus: 1 })))().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(OptionError);
  return error.message;
}

async function outcome(name, options) {
  const { on, args, base, see = settle } = OPTIONS[name];
  const call = on ? (...given) => on[name.split('.')[1]](...given) : subjects.get(name)[0];
  try {
    const result = await see(await call(...args, { ...base, ...options }));
    return inspect(result, { depth: null, maxArrayLength: null, maxStringLength: null });
  } catch (error) {
    // Refusing an input, as `strict` does, is an effect. Refusing the option is none.
    if (error instanceof OptionError || !(error instanceof ToxspanError)) throw error;
    return error.message;
  }
}

describe.each(names)('%s', (name) => {
  const { each = {} } = OPTIONS[name] ?? {};

  test('refuses an unknown option, and options.ts has a value for each that it knows', async () => {
    const [, known] = /unknown option "bogus"; (?:it takes no options|the options are (.*))/.exec(await refusal(name));
    if (each !== ELSEWHERE) expect(Object.keys(each)).toEqual(expect.arrayContaining(known?.split(', ') ?? []));
  });

  test.for(Object.entries(each).filter(([, value]) => value !== ELSEWHERE))('honours %s', async ([key, given]) => {
    const { value, others } = given instanceof Beside ? given : { value: given };
    if (value === CALLED) {
      const callback = vi.fn();
      await outcome(name, { ...others, [key]: callback });
      return expect(callback).toHaveBeenCalled();
    }
    const without = await outcome(name, others);
    expect(await outcome(name, { ...others, [key]: value })).not.toBe(without);
    // Otherwise any option would seem to have an effect.
    expect(await outcome(name, others)).toBe(without);
  });
});
