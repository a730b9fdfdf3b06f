// From scored words to the spans that a detector returns.
import { joinMarked, markByThreshold } from '../../decoding/mark.js';
import type { Range, Span } from '../../spans/types.js';
import type { Mode } from '../model.js';
import type { ScoredWord, ToxicLabel } from '../scorer.js';

/** `score` is the probability of the span's likeliest word, and `label` is that word's. */
export interface ToxicSpan extends Span {
  score: number;
  label: ToxicLabel;
}

/** UTF-16 units on each side in which a grapheme is looked for. A multiple of 4, so that flags stay paired. */
const GRAPHEME_REACH = 128;
let segmenter: Intl.Segmenter | undefined;

/** The score that a word must reach in a text whose likeliest word has the score `top`. */
export const thresholdFor = ({ threshold, gate, relative }: Mode, top: number): number =>
  relative ? threshold * Math.max(gate, top) : threshold;

/** The first offset from `at` on that lies between two graphemes. */
function nextBoundary(text: string, at: number): number {
  // Nothing before the combining marks joins its neighbour, but a carriage return.
  if (at === 0 || at === text.length || (text.charCodeAt(at - 1) | text.charCodeAt(at)) < 0x100) return at;
  segmenter ??= new Intl.Segmenter('en');
  const from = Math.max(0, at - GRAPHEME_REACH);
  const around = segmenter.segment(text.slice(from, at + GRAPHEME_REACH));
  const { index, segment } = around.containing(at - from) as Intl.SegmentData;
  return from + index === at ? at : from + index + segment.length;
}

/**
 * Marked words make one span where only spaces, or a hyphen or apostrophe, part them. A grapheme that a span would
 * split goes with its first character. `keeps` may drop a marked word before they are joined.
 */
export function toSpans(
  text: string,
  words: readonly ScoredWord[],
  threshold: number,
  gate: number,
  keeps?: (word: ScoredWord) => boolean,
): ToxicSpan[] {
  const marked = markByThreshold(words, threshold, gate).map(
    (mark, i) => mark && words[i].score > 0 && (keeps?.(words[i]) ?? true),
  );
  const near = ({ end }: Range, { start }: Range): boolean =>
    start - end < 9 && /^(?: *|[-'’])$/.test(text.slice(end, start));
  return (joinMarked(words, marked, near) as ToxicSpan[]).filter((span) => {
    span.start = nextBoundary(text, span.start);
    span.end = nextBoundary(text, span.end);
    return span.start < span.end;
  });
}
