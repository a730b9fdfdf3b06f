// The last step: a verdict as each of a detector's functions gives it, at its places in the caller's string.
import escapeHtml from 'escape-html';
import { topScore } from '../decoding/mark.js';
import { byPosition } from '../spans/algebra.js';
import { toSegments } from '../spans/segments.js';
import type { Range } from '../spans/types.js';
import type { Attribute } from './attributes.js';
import type { Verdict } from './decide.js';
import type { CensorOptions } from './options.js';
import type { Reading } from './read.js';
import { censorMarkup } from './reading/visible/censor.js';
import type { Reason } from './rules/reasons.js';
import type { ToxicSpan } from './rules/spans.js';
import type { Unscored } from './rules/unscored.js';

/** A detector's verdict on a whole text. */
export interface Judgement {
  /** What `detect` gives. */
  spans: ToxicSpan[];
  /** Whether there is a span. Whatever flags a text is one. */
  flagged: boolean;
  /**
   * What flagged it under the caller's rules, and nothing if it is not flagged. The worst harm comes first: `threat`,
   * `identityAttack`, `severeToxicity`, `insult`, `block`, `toxicity`, `profanity`.
   */
  reasons: Reason[];
  /** Each the chance that a rater would say so of the text: its highest word's. Allowed and ignored words have none. */
  attributes: Record<Attribute, number>;
  /** The ranges that were not judged, in order, such as those in another language. */
  unscored: Unscored[];
}

/** What `analyze` gives: the verdict, and each word's score. */
export interface Analysis extends Judgement {
  /** The probability of the likeliest word, to rank texts by. */
  score: number;
  /** Every word and piece of punctuation. `label` says what it would be if it were toxic. */
  words: (ToxicSpan & { text: string })[];
  /** Changes whenever the model does. */
  model: string;
  /** The score that a word had to reach: the one that was given, or else the model's own for this text. */
  threshold: number;
}

/** A stretch of text, with its span if it is toxic. */
export interface Segment {
  text: string;
  span?: ToxicSpan;
}

/** One call, decided. */
export interface Decided {
  /** The caller's string. */
  text: string;
  options: CensorOptions;
  reading: Reading;
  verdict: Verdict;
  /** The detector's id. */
  model: string;
}

function placed<T extends Range>({ view, toView }: Reading, ranges: T[]): T[] {
  return view ? view.toSource(toView(ranges)) : toView(ranges);
}

export const spansOf = ({ reading, verdict }: Decided): ToxicSpan[] => placed(reading, verdict.spans);

/** What markup hides may lie inside another range, which then stands for both. */
function unscoredOf({ reading, verdict }: Decided): Unscored[] {
  const hidden = (reading.view?.notes.hidden ?? []).map((range): Unscored => ({ ...range, reason: 'markup' }));
  let reached = 0;
  return [...placed(reading, verdict.unscored), ...hidden].sort(byPosition).filter(({ start, end }) => {
    if (start < reached) return false;
    reached = end;
    return true;
  });
}

export function judgementOf(call: Decided): Judgement {
  const spans = spansOf(call);
  const { reasons, attributes } = call.verdict;
  return { spans, flagged: spans.length > 0, reasons, attributes, unscored: unscoredOf(call) };
}

export function analysisOf(call: Decided): Analysis {
  const { text, reading, verdict, model } = call;
  const { words, threshold, gate } = verdict;
  const score = topScore(words);
  return {
    score,
    ...judgementOf(call),
    words: placed(reading, words).map(({ start, end, label, score }) => ({
      start,
      end,
      text: text.slice(start, end),
      label,
      score,
    })),
    model,
    threshold: score < gate ? gate : Math.min(threshold, score),
  };
}

export const segmentsOf = (call: Decided): Segment[] =>
  toSegments(call.text, spansOf(call)).map(({ text, spans: [span] }) =>
    span ? { text, span: span as ToxicSpan } : { text },
  );

export function censored(call: Decided): string {
  const { mask, replace, markup } = call.options;
  const { view, toView } = call.reading;
  const hide = (found: string, span: ToxicSpan): string =>
    typeof replace === 'function'
      ? replace(found, span)
      : (replace ?? found.replace(/\S[\p{M}\p{Cf}]*/gu, () => mask ?? '*'));
  if (markup && view) return censorMarkup(view, toView(call.verdict.spans), hide, replace !== undefined);
  return segmentsOf(call)
    .map(({ text, span }) => (span ? hide(text, span) : text))
    .join('');
}

export const highlighted = (call: Decided): string =>
  segmentsOf(call)
    .map(({ text, span }) =>
      span
        ? `<mark data-label="${span.label}" data-score="${span.score.toFixed(2)}">${escapeHtml(text)}</mark>`
        : escapeHtml(text),
    )
    .join('');
