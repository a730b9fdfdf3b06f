// Text that remembers, through every rewrite, where each of its characters stood in the original.

/** `starts` and `ends` hold one range of the original for each UTF-16 unit of `text`. */
export interface Aligned {
  text: string;
  starts: number[];
  ends: number[];
}

function unitsAt(text: string, index: number): number {
  return (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1;
}

export function align(text: string): Aligned {
  const starts: number[] = [];
  const ends: number[] = [];
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = start + unitsAt(text, start);
    for (let unit = start; unit < end; unit++) {
      starts.push(start);
      ends.push(end);
    }
  }
  // Half of a surrogate pair is no character, and has no UTF-8 form.
  return { text: text.replace(/\p{Cs}/gu, '\ufffd'), starts, ends };
}

export function slice({ text, starts, ends }: Aligned, from: number, to: number): Aligned {
  return { text: text.slice(from, to), starts: starts.slice(from, to), ends: ends.slice(from, to) };
}

/** The prefix takes the place of the first character. */
export function prepend(prefix: string, source: Aligned): Aligned {
  if (!source.text) return source;
  const lead = (places: number[]): number[] => new Array<number>(prefix.length).fill(places[0]).concat(places);
  return { text: prefix + source.text, starts: lead(source.starts), ends: lead(source.ends) };
}

/** Puts `replacement` in place of `old`, which stands at `index`. */
export type Edit = [index: number, old: string, replacement: string];

/**
 * Applies edits that come in text order. As in Python's `tokenizers`, the nth new character takes the place of the
 * nth old one, or of the last when those run out; with `atLast`, every one takes the place of the last.
 */
export function edit(source: Aligned, edits: Iterable<Edit>, atLast = false): Aligned {
  const result: Aligned = { text: '', starts: [], ends: [] };
  const place = (unit: number): void => {
    result.starts.push(source.starts[unit]);
    result.ends.push(source.ends[unit]);
  };
  let done = 0;
  const copy = (until: number): void => {
    result.text += source.text.slice(done, until);
    while (done < until) place(done++);
  };
  for (const [index, old, replacement] of edits) {
    if (replacement === old || !old) continue;
    copy(index);
    done += old.length;
    let from = atLast ? done - 1 : index;
    for (const character of replacement) {
      for (let unit = 0; unit < character.length; unit++) place(from);
      from = Math.min(from + unitsAt(source.text, from), done - 1);
    }
    result.text += replacement;
  }
  if (done === 0) return source;
  copy(source.text.length);
  return result;
}

/** Replaces each match of a global pattern. */
export function rewrite(source: Aligned, pattern: RegExp, replace: (match: string) => string, atLast = false): Aligned {
  function* edits(): Iterable<Edit> {
    for (const { 0: match, index } of source.text.matchAll(pattern)) yield [index, match, replace(match)];
  }
  return edit(source, edits(), atLast);
}

/** Cuts the text at the matches of a global pattern, and keeps the matches, the gaps between them, or both. */
export function split(source: Aligned, pattern: RegExp, keep: 'matches' | 'gaps' | 'both'): Aligned[] {
  const parts: Aligned[] = [];
  let done = 0;
  const cut = (until: number, wanted: boolean): void => {
    if (wanted && until > done) parts.push(slice(source, done, until));
    done = until;
  };
  for (const { 0: match, index } of source.text.matchAll(pattern)) {
    cut(index, keep !== 'matches');
    cut(index + match.length, keep !== 'gaps');
  }
  cut(source.text.length, keep !== 'matches');
  return parts;
}
