// Reads a copy of a text in which spans are marked with XML-like tags.

export interface Marked {
  label: string;
  start: number;
  /** Missing if the tag is never closed. */
  end?: number;
}

/** A name may hold spaces, as in `<creative work>`. Attributes follow it. */
const TAG = /<(\/?)([\p{L}\p{N}_][^<>="\n]{0,99}?)((?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'))*) ?>/gu;
const LABEL = /\s(?:label|type|class)=(["'])(.+?)\1/;
const ESCAPES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'", '&#39;': "'", '&amp;': '&' };

/** The copy without its tags, and the ranges that they marked, as they open. What `source` has too is not markup. */
export function readTags(source: string, tagged: string): { copy: string; marked: Marked[] } {
  const literal = new Set(source.match(TAG));
  const escapes = Object.entries(ESCAPES).filter(([written]) => tagged.includes(written) && !source.includes(written));
  const plain = (words: string): string => escapes.reduce((all, [from, to]) => all.replaceAll(from, to), words);
  const marked: Marked[] = [];
  const open = new Map<string, Marked[]>();
  let copy = '';
  let read = 0;
  for (const { 0: tag, 1: closes, 2: name, 3: attributes, index } of tagged.matchAll(TAG)) {
    const key = name.toLowerCase();
    const waiting = open.get(key) ?? [];
    if (literal.has(tag) && !(closes && waiting.length > 0)) continue;
    copy += plain(tagged.slice(read, index));
    read = index + tag.length;
    if (closes) {
      const last = waiting.pop();
      if (last) last.end = copy.length;
    } else if (!name.endsWith('/')) {
      const mark = { label: LABEL.exec(attributes)?.[2] ?? name, start: copy.length };
      marked.push(mark);
      waiting.push(mark);
      open.set(key, waiting);
    }
  }
  return { copy: copy + plain(tagged.slice(read)), marked };
}
