// A moderator's page of marked texts, the worst first. It runs no script and loads nothing.
import { stringify } from 'lossless-json';
import type { DatasetRow } from '../../datasets/types.js';
import { describeVerdict, type Verdict } from '../../display/flag.js';
import { counted } from '../../display/format.js';
import { html, Markup } from '../../display/markup.js';
import { describeFinding, toSegments } from '../../spans/segments.js';
import type { Span } from '../../spans/types.js';
import { MARKED_STYLE } from './assets.generated.js';

/** Without a `verdict`, a row is flagged if it has a span. Without an `index`, it follows the row before it. */
export type MarkedRow = DatasetRow & { spans: Span[]; index?: number; verdict?: Verdict };

interface Entry {
  index: number;
  flagged: boolean;
  score: number;
  source: string;
}

/** Sorting holds rows in memory, so more than this are sorted and counted in parts. */
const PART = { rows: 100_000, characters: 50_000_000 };

const HEAD = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>toxspan: marked spans</title>
<style>${new Markup(MARKED_STYLE)}</style>
</head>
<body>
<h1>toxspan <span>marked spans</span></h1>
<input type="checkbox" id="hide"> <label for="hide">Hide clean rows</label>
`.source;

/** Such as `id`, `ID`, `_id`, `Comment ID` and `postId`. */
const isId = (name: string): boolean => /(?:^|[^a-z])(?:uu)?id$/i.test(name.trim()) || /[a-z]I[dD]$/.test(name);

function renderRow({ text, spans, verdict, fields = {}, place }: MarkedRow, index: number, flagged: boolean): Markup {
  const ids = Object.entries(fields)
    .filter(([name, value]) => isId(name) && (value ?? '') !== '')
    .map(
      ([name, value]) => html`${name} <bdi class="id">${typeof value === 'string' ? value : stringify(value)}</bdi> · `,
    );
  const judged = verdict ? describeVerdict(verdict) : flagged && 'flagged';
  const pieces = toSegments(text, spans).map((segment) =>
    segment.spans.length === 0
      ? segment.text
      : html`<mark title="${segment.spans.map(describeFinding).join(', ')}">${segment.text}</mark>`,
  );
  // The labels stand apart, so that the text itself can be searched and copied as it was written.
  const findings = spans.map(
    (span) =>
      html`<span class="span"><bdi>${text.slice(span.start, span.end)}</bdi> <small>${describeFinding(span)}</small></span> `,
  );
  return html`<li class="card ${flagged ? 'flagged' : 'clean'}"><p class="spread note"><span>${ids}#${index}${place && html` · <bdi>${place.replace(/^.*[\\/]/, '')}</bdi>`}</span> ${judged && html`<b>${judged}</b>`}</p>
<p class="text" dir="auto">${pieces}</p>${spans.length > 0 && html`<p class="spans">${findings}</p>`}</li>\n`;
}

function toEntry(row: MarkedRow, index: number): Entry {
  const { spans, verdict } = row;
  const flagged = verdict?.flagged ?? spans.length > 0;
  const scores = verdict ? Object.values(verdict.attributes) : spans.map(({ score = 0 }) => score);
  const score = scores.reduce((most, next) => Math.max(most, next), 0);
  return { index, flagged, score, source: renderRow(row, index, flagged).source };
}

/** Ties stay in the input's order. */
function* renderPart(entries: Entry[], only: boolean): Generator<string> {
  const flagged = entries.filter((entry) => entry.flagged).length.toLocaleString('en');
  const range = !only && `, from #${entries[0].index} to #${entries[entries.length - 1].index}`;
  yield html`<h2>${flagged} of ${counted(entries.length, 'row')} flagged${range} <small>Worst first</small></h2>\n<ul>\n`
    .source;
  entries.sort((a, b) => Number(b.flagged) - Number(a.flagged) || b.score - a.score);
  for (const { source } of entries) yield source;
  yield '</ul>\n';
}

/** The page in pieces. Rows are numbered from 0, like submission lines. */
export async function* renderPage(rows: AsyncIterable<MarkedRow>, part = PART): AsyncGenerator<string> {
  const held: Entry[] = [];
  let characters = 0;
  let index = -1;
  // The head waits for the first part, so that input which cannot be read gives no output at all.
  let started = false;
  for await (const row of rows) {
    if (held.length >= part.rows || characters >= part.characters) {
      if (!started) yield HEAD;
      started = true;
      characters = 0;
      yield* renderPart(held.splice(0), false);
    }
    index = row.index ?? index + 1;
    const entry = toEntry(row, index);
    held.push(entry);
    characters += entry.source.length;
  }
  if (!started) yield HEAD;
  yield* renderPart(held, !started);
  yield '</body>\n</html>\n';
}
