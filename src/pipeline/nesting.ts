// Whether a span model's spans nest: as its training data does, unless a step or a call says otherwise.
import { OptionError, quote } from '../common/errors.js';
import { mapValues } from '../common/records.js';
import { hasNested } from '../spans/overlaps.js';
import type { Span } from '../spans/types.js';
import type { Decoder, Nesting, Step } from '../steps/types.js';
import { findsSpans, type Plan } from './plan.js';
import type { Manifest } from './saving/format.js';
import type { TrainingExample } from './training/data.js';

/** Nothing for a step that has no such option. That includes a user's own that is a copy of ours under another name. */
function withNesting<T extends Step>(step: T & { nesting?: Nesting<T> }, nested: boolean): T | undefined {
  const changed = step.nesting?.set(nested);
  return changed?.name === step.name ? changed : undefined;
}

/** Sets `nested` where it was left out and the examples nest. A resumed run keeps what its checkpoint `saved`. */
export function nestedAsData(plan: Plan, examples: readonly TrainingExample[], saved?: Manifest): Plan {
  let changed = false;
  const settle = <T extends Step>(
    step: T & { nesting?: Nesting<T> },
    before: Step | undefined,
    gold: (example: TrainingExample) => unknown,
  ): T => {
    if (!step.nesting?.open) return step;
    const nests = before ? before.config?.nested : examples.some((row) => hasNested((gold(row) ?? []) as Span[]));
    const nested = nests ? withNesting(step, true) : undefined;
    changed ||= nested !== undefined;
    return nested ?? step;
  };
  const settled = {
    ...plan,
    head: settle(plan.head, saved?.head, ({ spans }) => spans),
    decoder: settle(plan.decoder, saved?.decoder, ({ spans }) => spans),
    heads: mapValues(plan.heads, (head, name) =>
      findsSpans(head) ? settle(head, saved?.heads[name], ({ targets }) => targets?.[name]) : head,
    ),
  };
  return changed ? settled : plan;
}

/** The decoder for a call that gives `nested`. */
export function nestedDecoder(caller: string, decoder: Decoder, nested: boolean): Decoder {
  const changed = withNesting(decoder, nested);
  if (changed || (!nested && decoder.reads === 'tags')) return changed ?? decoder;
  throw new OptionError(
    `${caller}: nested needs the biaffine head's decoder, but this model has ${quote(decoder.name)}`,
  );
}
