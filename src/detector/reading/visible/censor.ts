// Puts other text in the place of visible text, and leaves the markup around it as it is.
import escapeHtml from 'escape-html';
import { byPosition } from '../../../spans/algebra.js';
import type { Range } from '../../../spans/types.js';
import type { Piece, Syntax, View } from './view.js';

/** The word joiner, which shows nothing. */
const FILLER = '\u2060';
/** What would become a tag, an entity or an escape if the wrong character came next. */
const UNFINISHED = /(?:<\/?|&#?)[a-z\d]*$/i;
/** Where the first word of a line of Markdown goes, the next mark could start a list or a heading. */
const LINE_START = /(?:^|[\r\n])\P{L}*$/u;
/** How far back those two are sought. */
const REACH = 40;

const escapeMarkdown = (text: string): string =>
  text.replace(/[\r\n]/g, ' ').replace(/[!"#&'()*+<=>[\\\]_`|~-]|(?<=^\d+)\./g, '\\$&');

/** Each writes a text so that it stays text. Where nothing at all would break the markup, they write the filler. */
const WRITERS: Record<Syntax, (text: string) => string> = {
  plain: (text) => text,
  html: escapeHtml,
  unquoted: (text) => escapeHtml(text).replace(/[\s=`]/g, (sign) => `&#${sign.charCodeAt(0)};`) || FILLER,
  markdown: escapeMarkdown,
  enclosed: (text) => (text.trim() ? escapeMarkdown(text) : FILLER + (text && ` ${FILLER}`)),
  address: (text) => escapeMarkdown(text).replace(/\s/g, '%20') || FILLER,
  // Code has no escapes, so look-alikes stand for what would end it.
  code: (text) =>
    text
      .replace(/[\r\n]/g, ' ')
      .replaceAll('`', 'ˋ')
      .replaceAll('~', '∼') || FILLER,
};

/** The source with each piece's range replaced by its text. */
function rewrite(source: string, pieces: readonly Piece[]): string {
  let [result, at] = ['', 0];
  for (const { start, end, text, syntax } of pieces.toSorted(byPosition)) {
    // Two spans may each have a part of one entity.
    if (start < at) continue;
    const before = source.slice(at, start);
    const written = WRITERS[syntax](text);
    const joins =
      written[0] === '\\'
        ? before.endsWith('\\')
        : /^(?:[\w/!?#;]|$)/.test(written) && UNFINISHED.test(before.slice(-REACH));
    const emptiesLine =
      syntax === 'markdown' && !written && LINE_START.test(source.slice(Math.max(0, start - REACH), start));
    result += before + ((joins && syntax !== 'code') || emptiesLine ? FILLER : '') + written;
    at = end;
  }
  return result + source.slice(at);
}

/**
 * The source with these spans of its visible text hidden. Tags may part a span into several stretches.
 *
 * @param hide gives the text that stands for a stretch, and is given the span as it lies in the source
 * @param whole whether `hide` is called once for a span, and its text put in the first stretch
 */
export function censorMarkup<S extends Range>(
  view: View,
  spans: readonly S[],
  hide: (found: string, span: S) => string,
  whole: boolean,
): string {
  const pieces = spans.flatMap((span) => {
    const [placed] = view.toSource([span]);
    return view.stretches(span).map((piece, i) => {
      if (!whole) return { ...piece, text: hide(piece.text, placed) };
      return { ...piece, text: i > 0 ? '' : `${hide(view.text.slice(span.start, span.end), placed)}` };
    });
  });
  return rewrite(view.source, pieces);
}
