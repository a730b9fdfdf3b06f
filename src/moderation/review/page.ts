// The review page: one file in which a moderator keeps or removes each comment, and which sends nothing anywhere.
import { createHash } from 'node:crypto';
import { stringifyJson } from '../../datasets/json.js';
import type { DetectOptions } from '../../detector/options.js';
import { counted } from '../../display/format.js';
import { type Id, idsOf } from '../../display/ids.js';
import { html } from '../../display/markup.js';
import { pageFrame, type Skipped, skippedNotice } from '../../display/page.js';
import { REVIEW_SCRIPT, REVIEW_STYLE } from './assets.generated.js';
import { type MarkedRow, renderCard, type Standing, standingOf } from './card.js';
import { byRank, type Rank, rankOf } from './order.js';

export interface ReviewOptions {
  markup?: DetectOptions['markup'];
  idColumn?: string;
  /** It is read as the rows are. */
  skipped?: Skipped;
  /** Sorting holds rows in memory, so more than this are sorted and counted in parts. */
  part?: { rows: number; characters: number };
}

interface Entry extends Rank {
  index: number;
  standing: Standing;
  source: string;
}

const PART = { rows: 100_000, characters: 50_000_000 };

/** A browser lays out only the lists that are in sight, so a key is as quick on a long page as on a short one. */
const LIST_ROWS = 50;

const TOP = html`<h1>toxspan <span>review</span></h1>
<p class="note help">Keep or remove each comment. This browser remembers your decisions, and nothing is sent anywhere.
<span id="keys"><kbd>K</kbd> keeps, <kbd>R</kbd> removes, <kbd>U</kbd> undoes, <kbd>↑</kbd> <kbd>↓</kbd> move, and <kbd>S</kbd> saves.</span></p>
<noscript><p class="notice">Deciding needs JavaScript.</p></noscript>
<header id="bar"><p><b id="left">Loading…</b> <small id="urgent"></small></p>
<button id="undo" disabled>Undo</button><button id="save" aria-label="Save decisions" disabled>Save<span class="wide"> decisions</span></button>
<progress id="progress" aria-label="Decided" value="0"></progress>
<p class="spread note"><span id="tally"></span> <span id="status" role="status"></span></p>
<p id="unkept" class="notice" role="alert" hidden>This browser cannot remember your decisions. Save them before you leave.</p></header>
<input type="checkbox" id="hide"> <label for="hide">Hide clean rows</label> <button id="forget" disabled>Start again</button>
`.source;

/**
 * Returns a function that names a row by its ids and text, so that its decision holds on a later page of the same
 * comments, and on no other comment. Without ids, its number stands in. The name gives none of the text away.
 */
function rowKeys(): (row: MarkedRow, ids: readonly Id[]) => string {
  const copies = new Map<string, number>();
  return ({ text, index }, ids) => {
    const hash = createHash('sha256').update(stringifyJson([ids.length > 0 ? ids : index, text]));
    const key = hash.digest('base64url').slice(0, 16);
    const copy = copies.get(key) ?? 0;
    copies.set(key, copy + 1);
    return copy > 0 ? `${key}.${copy}` : key;
  };
}

/** Ties stay in the input's order. */
function* renderPart(entries: Entry[], only: boolean): Generator<string> {
  const [flagged, unjudged] = ['flagged', 'unjudged'].map(
    (kind) => entries.filter(({ standing }) => standing === kind).length,
  );
  const doubts = unjudged > 0 && `, ${unjudged.toLocaleString('en')} more not judged`;
  const range = !only && `, from #${entries[0].index} to #${entries[entries.length - 1].index}`;
  yield html`<h2>${flagged.toLocaleString('en')} of ${counted(entries.length, 'row')} flagged${doubts}${range} <small>Worst first</small></h2>\n`
    .source;
  entries.sort(byRank);
  for (let from = 0; from < entries.length; from += LIST_ROWS) {
    const rows = entries.slice(from, from + LIST_ROWS);
    yield `<ul class="rows${rows[0].standing === 'clean' ? ' clean' : ''}">\n`;
    for (const { source } of rows) yield source;
    yield '</ul>\n';
  }
}

/** The page in pieces. */
export async function* renderPage(
  rows: AsyncIterable<MarkedRow>,
  { markup, idColumn, skipped, part = PART }: ReviewOptions = {},
): AsyncGenerator<string> {
  const [head, tail] = pageFrame('toxspan review', REVIEW_SCRIPT, REVIEW_STYLE);
  const keyOf = rowKeys();
  const held: Entry[] = [];
  let characters = 0;
  // The head waits for the first part, so that input which cannot be read gives no output at all.
  let started = false;
  for await (const row of rows) {
    if (held.length >= part.rows || characters >= part.characters) {
      if (!started) yield head + TOP;
      started = true;
      characters = 0;
      yield* renderPart(held.splice(0), false);
    }
    const ids = idsOf(row, idColumn);
    const { source } = renderCard(row, ids, keyOf(row, ids), markup);
    held.push({ index: row.index, standing: standingOf(row), ...rankOf(row), source });
    characters += source.length;
  }
  if (!started) yield head + TOP;
  yield html`${skippedNotice(skipped)}`.source;
  yield* renderPart(held, !started);
  yield tail;
}
