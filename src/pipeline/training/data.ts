// From examples to what the training loop reads: labels, targets and batches.

import { locate, quote, ToxspanError } from '../../common/errors.js';
import { mapValues } from '../../common/records.js';
import { type Random, shuffle } from '../../kernels/random.js';
import { byPosition } from '../../spans/algebra.js';
import { spansToTokenSpans } from '../../spans/align.js';
import { checkLabelledSpans, describeSpan } from '../../spans/check.js';
import type { Example, ScoredSpan, Span } from '../../spans/types.js';
import type { Labelling, TokenizedText, Tokenizer } from '../../steps/types.js';
import { toDocument } from '../documents.js';
import type { Learned, Lesson, Network } from '../network.js';
import { findsSpans, type Plan } from '../plan.js';
import type { Settings } from './settings.js';

/** An example to learn from. With `targets` it may leave `spans` out, and then does not teach the main head. */
export interface TrainingExample extends Omit<Example, 'spans'> {
  spans?: Span[];
  /** By a head's name: spans for one that finds spans, and probabilities by label for `textHead`. */
  targets?: Record<string, unknown>;
}

/** Batches sorted together. More would leave less to chance. */
const BATCHES_A_POOL = 32;

/** `kind` names the set. Only a `training` example may have `targets` in place of `spans`. */
export function checkedDocuments(
  kind: string,
  examples: readonly TrainingExample[],
  tokenizer: Tokenizer,
): TokenizedText[] {
  if (!Array.isArray(examples))
    throw new ToxspanError(`the ${kind} examples must be an array of { text, spans }, but are ${quote(examples)}`);
  const documents = examples.map((example, index) => {
    const place = `${kind} example ${index + 1}`;
    const document = toDocument(place, example, tokenizer);
    if (kind !== 'training' || example.spans !== undefined || !example.targets)
      checkLabelledSpans(place, example.spans as Span[], document.text);
    return document;
  });
  if (!documents.some(({ tokens }) => tokens.length > 0)) throw new ToxspanError(`the ${kind} set has no text`);
  return documents;
}

/** The labels of each example's spans, sorted. They may add to `known`, those of a trained model, only with `add`. */
export function labelsOf(
  gold: readonly (Span[] | undefined)[],
  known?: readonly string[],
  add = false,
): readonly string[] {
  const found = new Set(gold.flatMap((spans = []) => spans.map(({ label }) => label || undefined)));
  if (found.size === 0 && !known)
    throw new ToxspanError('no training example has a span, so there is nothing to learn');
  const named = [...found].filter((label) => label !== undefined);
  // Spans without labels cannot stand beside labelled ones, so they take their place.
  const all = named.length > 0 ? [...new Set([...(known ?? []), ...named])].sort() : [];
  const labels = known && !(add && found.size > 0) ? known : all;
  const allowed = new Set<string | undefined>(labels.length > 0 ? labels : [undefined]);
  gold.forEach((spans = [], index) => {
    const odd = spans.find(({ label }) => !allowed.has(label || undefined));
    if (!odd) return;
    const rule = labels.length > 0 ? `needs one of the labels ${labels.map(quote).join(', ')}` : 'must have no label';
    const hint = known && odd.label ? '; a trained model learns new labels with addLabels: true' : '';
    throw new ToxspanError(`training example ${index + 1}: span ${describeSpan(odd)} ${rule}${hint}`);
  });
  return labels;
}

/** Parts of one span differ in score and touch, so those that remain at a cut-off are joined again. */
function joinTouching(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted(byPosition)) {
    const last = joined.at(-1);
    if (last?.end === span.start && last.label === span.label && !(span as ScoredSpan).opens) last.end = span.end;
    else joined.push({ ...span });
  }
  return joined;
}

/**
 * Soft targets as a mixture of hard ones: the spans that remain at each cut-off, weighted by the width of the range
 * of cut-offs that gives them. Each span is then present with its own probability, and any head can learn from it.
 */
function mixture(spans: Span[], soft: boolean): Labelling[] {
  if (!soft) return [{ spans, weight: 1 }];
  const share = (span: Span): number => {
    const { score = 1 } = span;
    if (typeof score === 'number' && score >= 0 && score <= 1) return score;
    throw new ToxspanError(`span ${describeSpan(span)} has the score ${quote(score)}, which is no probability`);
  };
  const levels = [...new Set([0, 1, ...spans.map(share)])].sort((a, b) => a - b);
  return levels.slice(1).map((level, i) => ({
    spans: joinTouching(spans.filter((span) => share(span) >= level)),
    weight: level - levels[i],
  }));
}

/** The readings of a text's gold spans that its loss is summed over. */
export function labellings(
  { tokens }: TokenizedText,
  gold: Span[],
  { softTargets, discountPast }: Settings,
): Labelling[] {
  const readings = mixture(gold, softTargets);
  if (discountPast === undefined) return readings;
  return readings.map(({ spans, weight }) => {
    const widths = spansToTokenSpans(tokens, spans).map(({ startToken, endToken }) => endToken - startToken);
    return { spans, weight: (weight * discountPast) / widths.reduce((a, b) => Math.max(a, b), discountPast) };
  });
}

/** For each head of `plan.heads` that finds spans, its labels. Checks what the examples have for it. */
export function otherLabelsOf(
  { heads }: Plan,
  examples: readonly TrainingExample[],
  known?: Learned['otherLabels'],
  add = false,
): Learned['otherLabels'] {
  const names = Object.keys(heads);
  for (const [index, { targets, spans }] of examples.entries()) {
    // Without other heads, `targets` may be a field of the user's own.
    if (targets === undefined || targets === null || (names.length === 0 && spans)) continue;
    const place = `training example ${index + 1}: targets`;
    if (names.length === 0) throw new ToxspanError(`${place} cannot take the place of spans: the model has one head`);
    if (typeof targets !== 'object' || Array.isArray(targets)) {
      throw new ToxspanError(`${place} must be an object with any of ${names.join(', ')}, but is ${quote(targets)}`);
    }
    const odd = Object.keys(targets).find((name) => !names.includes(name));
    if (odd !== undefined)
      throw new ToxspanError(`${place} names ${quote(odd)}, but the heads are ${names.join(', ')}`);
  }
  return mapValues(heads, (head, name) => {
    if (!findsSpans(head)) return [];
    const gold = examples.map(({ text, targets }, index) => {
      const spans = targets?.[name] as Span[] | undefined;
      if (spans !== undefined) checkLabelledSpans(`training example ${index + 1}: targets.${name}`, spans, text);
      return spans;
    });
    return locate(`the head ${quote(name)}`, () => labelsOf(gold, known?.[name], add));
  });
}

/** What an example teaches each head. */
export function targetsOf(
  { plan, heads }: Network,
  document: TokenizedText,
  { spans, targets }: TrainingExample,
  settings: Settings,
): Lesson['targets'] {
  const others = Object.entries(plan.heads);
  return heads.map((head, index) => {
    const [name, step] = others[index - 1] ?? [];
    const gold = step ? targets?.[name] : spans;
    if (gold === undefined) return undefined;
    const read = step && !findsSpans(step) ? gold : labellings(document, gold as Span[], settings);
    return { target: head.target(document, read as Labelling[]) };
  });
}

/** One epoch's updates, each a list of batches. */
export function epochUpdates<T extends { document: TokenizedText }>(
  items: readonly T[],
  settings: Settings,
  random: Random,
): T[][][] {
  const { batchSize, accumulate, bucket } = settings;
  const pools = slices(shuffle([...items], random), batchSize * BATCHES_A_POOL);
  if (bucket) for (const pool of pools) pool.sort((a, b) => a.document.tokens.length - b.document.tokens.length);
  return slices(shuffle(slices(pools.flat(), batchSize), random), accumulate);
}

function slices<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}
