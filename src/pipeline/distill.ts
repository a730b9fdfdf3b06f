// Labels texts with a teacher's probabilities, for a smaller model to learn from.
import * as v from 'valibot';
import { OptionError, quote } from '../common/errors.js';
import { parseOptions, probability } from '../common/schema.js';
import { asOpinion, averageOpinions } from '../decoding/average.js';
import { markOpenings } from '../decoding/openings.js';
import { softSpans } from '../decoding/soft-spans.js';
import { checkLabelledSpans } from '../spans/check.js';
import type { Example } from '../spans/types.js';
import type { Input } from './documents.js';
import { readBoth } from './ensemble.js';
import type { Predictor } from './model.js';

/** The options of `distill`. */
export interface DistillOptions {
  /** The share of a text's own spans in its target, where it has `spans`. 0.5 if left out. */
  goldWeight?: number;
}

const Options = v.strictObject({ goldWeight: v.optional(probability, 0.5) });

/** Scores are rounded to this many steps, as training costs a pass of the loss for each distinct one. */
const STEPS = 20;

/**
 * Examples to train on with `softTargets`. A text with `spans` gets a mix of those and the teacher's probabilities;
 * any other gets the teacher's alone. Where the gold has no labels, the teacher's are dropped. Labelled neighbours
 * stay apart where the teacher and the gold have them so.
 *
 * @example await student.train(await distill(teacher, [...train, ...unlabelled]), { softTargets: true })
 */
export async function distill(
  teacher: Predictor,
  texts: readonly (Input | Example)[],
  options: DistillOptions = {},
): Promise<Example[]> {
  const { goldWeight } = parseOptions('distill', Options, options);
  if (typeof teacher?.probabilities !== 'function')
    throw new OptionError(`distill: the teacher must be a model or an ensemble, but is ${quote(teacher)}`);
  const readings = await readBoth(teacher, texts);
  const rows = texts.map((input): Partial<Example> & { text: string } =>
    typeof input === 'string' ? { text: input } : input,
  );
  for (const [i, { text, spans }] of rows.entries())
    if (spans) checkLabelledSpans(`distill: text ${i + 1}`, spans, text);
  const gold = rows.flatMap(({ spans }) => spans ?? []);
  const labelled = gold.length === 0 || gold.some(({ label }) => label);
  return rows.map(({ text, spans, tokens }, i) => {
    const taught = readings[i];
    const weights = [1 - goldWeight, goldWeight];
    const words = spans
      ? markOpenings(
          averageOpinions(text, [taught.words, asOpinion(text, spans, true)], weights),
          [taught.spans, spans],
          weights,
        )
      : markOpenings(taught.words, [taught.spans]);
    const rounded = words.map(({ start, end, label, score, opens }) => ({
      start,
      end,
      label: labelled ? label : undefined,
      opens: labelled && label !== undefined && opens,
      score: Math.round(score * STEPS) / STEPS,
    }));
    return { text, spans: softSpans(rounded), ...(tokens && { tokens }) };
  });
}
