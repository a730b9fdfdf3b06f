// The text that a reader sees in a caller's string, with the way between its offsets and the caller's.
import { byPosition, firstIndex, mergeSpans } from '../../../spans/algebra.js';
import type { Range } from '../../../spans/types.js';

/** Where in the markup a text stands, which decides how another may be written in its place. */
export type Syntax = 'plain' | 'html' | 'unquoted' | 'markdown' | 'enclosed' | 'address' | 'code';

/** What a range of the source shows: a character for each of its own, or else an entity's, which cannot be divided. */
export interface Piece extends Range {
  text: string;
  syntax: Syntax;
}

/** A piece of the source, or white space that stands for none of it. */
export type Part = Piece | ' ' | '\n' | '\n\n';

export interface ViewNotes {
  /** In a user name: the ranges of the visible text that are names, and no words. */
  names?: readonly Range[];
  /** Ranges of the source: where links lead, which a visitor does not see. */
  addresses?: readonly Range[];
  /** Ranges of the source that hold letters but are not shown, such as scripts and comments. */
  hidden?: readonly Range[];
}

interface Placed extends Piece {
  /** Its offset in the visible text. */
  at: number;
}

const isLiteral = ({ start, end, text }: Piece): boolean => end - start === text.length;

export class View {
  readonly text: string;
  readonly #pieces: Placed[] = [];

  constructor(
    readonly source: string,
    parts: readonly Part[],
    readonly notes: ViewNotes = {},
  ) {
    let text = '';
    for (const part of parts) {
      if (typeof part === 'string') text += part;
      else if (part.text) {
        this.#pieces.push({ start: part.start, end: part.end, text: part.text, syntax: part.syntax, at: text.length });
        text += part.text;
      }
    }
    this.text = text;
  }

  /** The unbroken stretches of the source that show a range of the visible text. O(log pieces + stretches). */
  stretches({ start: from, end: to }: Range): Piece[] {
    const pieces = this.#pieces;
    const found: Piece[] = [];
    const first = firstIndex(pieces.length, (i) => pieces[i].at + pieces[i].text.length > from);
    for (let i = first; i < pieces.length && pieces[i].at < to; i++) {
      let { start, end, text, syntax, at } = pieces[i];
      if (isLiteral(pieces[i])) {
        text = text.slice(Math.max(0, from - at), to - at);
        start += Math.max(0, from - at);
        end = start + text.length;
      }
      const last = found.at(-1);
      if (last?.end === start) Object.assign(last, { end, text: last.text + text });
      else found.push({ start, end, text, syntax });
    }
    return found;
  }

  /**
   * Ranges of the visible text, each stretched over the source from its first character to its last, in the source's
   * order. One that lies inside another, as a title does in a tag in the middle of a word, is left out.
   */
  toSource<T extends Range>(ranges: readonly T[]): T[] {
    const moved: T[] = [];
    for (const range of ranges) {
      let last: T | undefined;
      for (const { start, end } of this.stretches(range)) {
        // Attributes are read after the text, so a long range may go back in the source.
        if (last && start >= last.end) last.end = end;
        else {
          last = { ...range, start, end };
          moved.push(last);
        }
      }
    }
    let reached = 0;
    return moved.sort(byPosition).filter(({ start, end }) => {
      if (start < reached) return false;
      reached = end;
      return true;
    });
  }

  /** What these ranges of the source cover of the visible text. */
  fromSource(ranges: readonly Range[]): Range[] {
    const pieces = this.#pieces.toSorted(byPosition);
    const covered: Range[] = [];
    let reached = 0;
    for (const range of ranges.toSorted(byPosition)) {
      const from = Math.max(range.start, reached);
      reached = Math.max(range.end, reached);
      if (from >= reached) continue;
      const first = firstIndex(pieces.length, (i) => pieces[i].end > from);
      for (let i = first; i < pieces.length && pieces[i].start < reached; i++) {
        const { start, end, text, at } = pieces[i];
        const [skipped, taken] = isLiteral(pieces[i])
          ? [Math.max(0, from - start), Math.min(end, reached) - start]
          : [0, text.length];
        covered.push({ start: at + skipped, end: at + taken });
      }
    }
    return mergeSpans(covered);
  }
}
