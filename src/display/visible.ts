// Shows a text with markup, and quotes its ranges, in the words that a visitor reads.
import type { DetectOptions } from '../detector/options.js';
import { VIEWS } from '../detector/reading/visible/index.js';
import { firstIndex } from '../spans/algebra.js';
import type { Range } from '../spans/types.js';

interface Visible {
  text: string;
  /** Each range where it lies in `text`. Tags may part it into several. */
  place<T extends Range>(ranges: readonly T[]): T[];
  /** Each range's words, or its source if nothing of it is shown. */
  quote(ranges: readonly Range[]): string[];
}

/** With `markup`, each list of ranges must be in order and apart, as a detector's are. */
export function visible(source: string, markup?: DetectOptions['markup']): Visible {
  const written = ({ start, end }: Range): string => source.slice(start, end);
  if (!markup) return { text: source, place: (ranges) => [...ranges], quote: (ranges) => ranges.map(written) };
  const view = VIEWS[markup](source);
  const partsOf = (ranges: readonly Range[]): Range[][] => {
    const parts = ranges.map((): Range[] => []);
    for (const part of view.fromSource(ranges)) {
      const [{ start }] = view.stretches(part);
      parts[firstIndex(ranges.length, (i) => ranges[i].end > start)].push(part);
    }
    return parts;
  };
  return {
    text: view.text,
    place: (ranges) => partsOf(ranges).flatMap((parts, i) => parts.map((part) => ({ ...ranges[i], ...part }))),
    quote: (ranges) =>
      partsOf(ranges).map(
        (parts, i) => parts.map(({ start, end }) => view.text.slice(start, end)).join(' ') || written(ranges[i]),
      ),
  };
}
