// One comment of the review page: its ids, its verdict, its marked text, and the buttons that decide on it.
import { uniqueNames } from '../../datasets/columns.js';
import { stringifyJson } from '../../datasets/json.js';
import type { DatasetRow } from '../../datasets/types.js';
import type { DetectOptions } from '../../detector/options.js';
import { shortened } from '../../display/format.js';
import { type Id, idText } from '../../display/ids.js';
import { html, type Markup } from '../../display/markup.js';
import { describeUnscored, describeVerdict, isUnjudged, type Verdict } from '../../display/verdict.js';
import { visible } from '../../display/visible.js';
import { describeFinding, toSegments } from '../../spans/segments.js';
import type { Span } from '../../spans/types.js';

/** `index` counts the input's rows from 0. A model that is no detector gives no `verdict`. */
export type MarkedRow = DatasetRow & { spans: Span[]; index: number; verdict?: Verdict };

export type Standing = 'flagged' | 'unjudged' | 'clean';

export const standingOf = ({ spans, verdict }: MarkedRow): Standing =>
  spans.length > 0 ? 'flagged' : verdict && isUnjudged(verdict) ? 'unjudged' : 'clean';

/** The row's line in the saved file, but for its decision. The ids keep their names and their exact values. */
function recordOf({ index, text }: MarkedRow, ids: readonly Id[]): string {
  const unique = uniqueNames(['row', 'text', 'decision']);
  return stringifyJson({ ...Object.fromEntries(ids.map(([name, value]) => [unique(name), value])), row: index, text });
}

const finding = (words: string, what: string): Markup =>
  html`<span class="span"><bdi>${shortened(words)}</bdi> <small>${what}</small></span> `;

/** A browser shows a run of white space as one space or break, and none at a text's ends. */
function collapsed(piece: string, first: boolean, last: boolean): string {
  const short = piece.replace(/\s+/g, (run) => (run.includes('\n') ? '\n' : ' '));
  return short.slice(first && /^\s/.test(short) ? 1 : 0, last && /\s$/.test(short) ? -1 : undefined);
}

/** `key` is the name under which the browser keeps the decision. */
export function renderCard(row: MarkedRow, ids: readonly Id[], key: string, markup?: DetectOptions['markup']): Markup {
  const { spans, verdict, index, place } = row;
  const { text, place: placed, quote } = visible(row.text, markup);
  const standing = standingOf(row);
  const pieces = toSegments(text, placed(spans)).map((segment, i, { length }) =>
    segment.spans.length === 0
      ? markup
        ? collapsed(segment.text, i === 0, i === length - 1)
        : segment.text
      : html`<mark title="${segment.spans.map(describeFinding).join(', ')}">${segment.text}</mark>`,
  );
  // The labels stand apart, so that the text itself can be searched and copied as it was written.
  const unscored = verdict?.unscored ?? [];
  const findings = [
    ...quote(spans).map((words, i) => finding(words, describeFinding(spans[i]))),
    ...quote(unscored).map((words, i) => finding(words, describeUnscored([unscored[i]]))),
  ];
  const names = ids.map(([name, value]) => html`${name} <bdi class="id">${idText(value)}</bdi> · `);
  const judged = verdict ? describeVerdict(verdict) : standing === 'flagged' && standing;
  return html`<li class="card ${standing}" tabindex="-1" data-key="${key}" data-record="${recordOf(row, ids)}">
${judged && html`<p class="note"><b>${judged}</b></p>`}
<p class="text" dir="auto">${pieces}</p>
<div class="foot"><p>${findings}<small class="where">${names}#${index}${place && html` · <bdi>${place.replace(/^.*[\\/]/, '')}</bdi>`}</small></p>
<button value="kept">Keep</button><button value="removed">Remove</button></div></li>\n`;
}
