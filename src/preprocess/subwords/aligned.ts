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
  const lead = (places: number[]): number[] => [...prefix.split('').map(() => places[0]), ...places];
  return { text: prefix + source.text, starts: lead(source.starts), ends: lead(source.ends) };
}

/** Visits each match of a global pattern that is not empty. `matchAll` would copy the pattern for every word. */
export function eachMatch(text: string, pattern: RegExp, visit: (match: string, index: number) => void): void {
  pattern.lastIndex = 0;
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
    if (found[0]) visit(found[0], found.index);
    else pattern.lastIndex += unitsAt(text, found.index);
  }
}

/** Puts `replacement` in place of `old`, which stands at `index`. */
export type Put = (index: number, old: string, replacement: string) => void;

/**
 * Applies edits that come in text order. As in Python's `tokenizers`, the nth new character takes the place of the
 * nth old one, or of the last when those run out; with `atLast`, every one takes the place of the last.
 */
export function edit(source: Aligned, edits: (put: Put) => void, atLast = false): Aligned {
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
  edits((index, old, replacement) => {
    if (replacement === old) return;
    copy(index);
    done += old.length;
    let from = atLast ? done - 1 : index;
    for (const character of replacement) {
      for (let unit = 0; unit < character.length; unit++) place(from);
      from = Math.min(from + unitsAt(source.text, from), done - 1);
    }
    result.text += replacement;
  });
  if (done === 0) return source;
  copy(source.text.length);
  return result;
}

/** Replaces each match of a global pattern. */
export function rewrite(source: Aligned, pattern: RegExp, replace: (match: string) => string, atLast = false): Aligned {
  return edit(
    source,
    (put) => eachMatch(source.text, pattern, (match, index) => put(index, match, replace(match))),
    atLast,
  );
}

/** Cuts the text at the matches of a global pattern, and keeps the matches, the gaps between them, or both. */
export function split(source: Aligned, pattern: RegExp, keep: 'matches' | 'gaps' | 'both'): Aligned[] {
  const parts: Aligned[] = [];
  let done = 0;
  const cut = (until: number, wanted: boolean): void => {
    if (wanted && until > done) parts.push(until - done === source.text.length ? source : slice(source, done, until));
    done = until;
  };
  eachMatch(source.text, pattern, (match, index) => {
    cut(index, keep !== 'matches');
    cut(index + match.length, keep !== 'gaps');
  });
  cut(source.text.length, keep !== 'matches');
  return parts;
}
