// From marked words to the spans that a detector returns.
import { joinMarked } from '../../decoding/mark.js';
import type { Range, ScoredSpan, Span } from '../../spans/types.js';
import type { ToxicLabel } from '../attributes.js';
import type { Mode } from '../model.js';
import { UNSPACED } from '../reading/word.js';

/**
 * `score` is the probability of the span's likeliest word, and `label` is that word's. Where an attribute flags words
 * that were not marked, they are the attribute's.
 */
export interface ToxicSpan extends Span {
  score: number;
  label: ToxicLabel;
}

/** A word that may not be marked has the score 0. */
export interface ScoredWord extends Range {
  score: number;
  label: ToxicLabel;
  /** Whether the block list keeps it marked, whatever the text's attributes are. */
  blocked?: boolean;
}

/** UTF-16 units on each side in which a grapheme or a word is looked for. A multiple of 4, so that flags stay paired. */
const REACH = 128;
/** Spaces with at most one line break, or a hyphen or an apostrophe. */
const NEAR = /^(?:[ \t]*(?:\r?\n|\r)?[ \t]*|[-'’])$/;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const segmenters: Partial<Record<'grapheme' | 'word', Intl.Segmenter>> = {};

/** The score that a word must reach in a text whose likeliest word has the score `top`. */
export const thresholdFor = ({ threshold, gate, relative }: Mode, top: number): number =>
  relative ? threshold * Math.max(gate, top) : threshold;

function segmentAt(text: string, at: number, granularity: 'grapheme' | 'word'): Range {
  segmenters[granularity] ??= new Intl.Segmenter('en', { granularity });
  const from = Math.max(0, at - REACH);
  const around = segmenters[granularity].segment(text.slice(from, at + REACH));
  const { index, segment } = around.containing(at - from) as Intl.SegmentData;
  return { start: from + index, end: from + index + segment.length };
}

/** The first offset from `at` on that lies between two graphemes. */
function nextBoundary(text: string, at: number): number {
  // Nothing before the combining marks joins its neighbour, but a carriage return.
  if (at === 0 || at === text.length || (text.charCodeAt(at - 1) | text.charCodeAt(at)) < 0x100) return at;
  const { start, end } = segmentAt(text, at, 'grapheme');
  return start === at ? at : end;
}

/** Scripts without spaces are read a character at a time, so a marked character brings the rest of its word. */
function wholeWords(text: string, words: readonly ScoredWord[]): ScoredSpan[] {
  let last: Range = { start: 0, end: 0 };
  return words.map(({ start, end, score, label, blocked }) => {
    if (blocked || !IS_UNSPACED.test(text.slice(start, end))) return { start, end, score, label };
    if (start >= last.end) last = segmentAt(text, start, 'word');
    return { start: last.start, end: Math.max(end, last.end), score, label };
  });
}

/**
 * Marked words, in order, make one span where little parts them, but a threat stays apart from the abuse beside it. A
 * grapheme that a span would split goes with its first character.
 */
export function toSpans(text: string, marked: readonly ScoredWord[]): ToxicSpan[] {
  const joins = ({ end, label }: ScoredSpan, word: ScoredSpan): boolean =>
    (label === 'threat') === (word.label === 'threat') &&
    word.start - end < 9 &&
    NEAR.test(text.slice(end, word.start));
  const all = marked.map(() => true);
  return (joinMarked(wholeWords(text, marked), all, joins) as ToxicSpan[]).filter((span) => {
    span.start = nextBoundary(text, span.start);
    span.end = nextBoundary(text, span.end);
    return span.start < span.end;
  });
}
