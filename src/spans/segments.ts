// Cuts a text at its spans, for anything that shows it highlighted.
import { byPosition } from './algebra.js';
import type { Span } from './types.js';

/** `spans` is empty for plain text, and holds several where they overlap. */
export interface Segment {
  text: string;
  spans: Span[];
}

export function toSegments(text: string, spans: readonly Span[]): Segment[] {
  const runs: { start: number; end: number; spans: Span[] }[] = [];
  for (const span of spans.toSorted(byPosition)) {
    const last = runs.at(-1);
    if (last && span.start < last.end) {
      last.end = Math.max(last.end, span.end);
      last.spans.push(span);
    } else runs.push({ start: span.start, end: span.end, spans: [span] });
  }
  const segments = runs.flatMap((run, index) => [
    { text: text.slice(runs[index - 1]?.end ?? 0, run.start), spans: [] },
    { text: text.slice(run.start, run.end), spans: run.spans },
  ]);
  return [...segments, { text: text.slice(runs.at(-1)?.end ?? 0), spans: [] }].filter((segment) => segment.text);
}

/** Reads like `insult 0.97`. */
export function describeFinding({ label, score }: Span): string {
  return [label, score?.toFixed(2)].filter(Boolean).join(' ');
}
