// Answers our own method, /analyze, with what the library's `analyze` gives for each text.
import * as v from 'valibot';
import { locate } from '../../common/errors.js';
import { parseOptions } from '../../common/schema.js';
import { checked, type DetectOptions, Options } from '../../detector/options.js';
import type { Analysis } from '../../detector/show.js';
import { mergeSpans } from '../../spans/algebra.js';
import { checkSpans } from '../../spans/check.js';
import type { Range } from '../../spans/types.js';
import { MAX_TEXTS } from './limits.js';
import type { Judge } from './perspective.js';

const Texts = v.looseObject({
  texts: v.pipe(v.array(v.string()), v.maxLength(MAX_TEXTS, `must number at most ${MAX_TEXTS}`)),
});

/** Ranges that are apart and lie in the shortest text are fewer than any text's characters, so they add little to it. */
function fewestRanges(ignore: readonly Range[], texts: string[]): Range[] {
  const ranges = ignore.map(({ start, end }) => ({ start, end }));
  const shortest = texts.reduce((best, text, i) => (text.length < texts[best].length ? i : best), 0);
  checkSpans(`texts.${shortest}: analyze: ignore`, ranges, texts[shortest]);
  return mergeSpans(ranges);
}

/** A request's own option takes the place of a default. They come from JSON, so none is a function or a pattern. */
export async function analyzeTexts(
  { analyze }: Judge,
  request: object,
  defaults: DetectOptions,
): Promise<{ results: Analysis[] }> {
  const { texts, ...given } = { ...defaults, ...request, texts: parseOptions('the request', Texts, request).texts };
  const { ignore, allow, block } = checked('analyze', Options, given);
  // A frozen list is read once for all the texts.
  const options = {
    ...given,
    ignore: ignore && fewestRanges(ignore, texts),
    allow: Object.freeze(allow),
    block: Object.freeze(block),
  };
  const results = texts.map((text, i) =>
    analyze(text, options).catch((error) =>
      locate(`texts.${i}`, () => {
        throw error;
      }),
    ),
  );
  return { results: await Promise.all(results) };
}
