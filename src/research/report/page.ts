// The evaluation report: one page that holds its data, script and style, and may load nothing.
import { counted } from '../../display/format.js';
import { html } from '../../display/markup.js';
import { pageFrame, skippedNotice } from '../../display/page.js';
import type { Span } from '../../spans/types.js';
import { REPORT_SCRIPT, REPORT_STYLE } from './assets.generated.js';
import { OUTCOME_NAMES, sameSpans } from './compare.js';
import { lengthSection, scoresSection, thresholdSection, trainingSection, wordsSection } from './sections.js';
import type { PagePost, Report } from './types.js';

/** The script fills in the choices and the list. */
const POSTS = html`<div class="controls" role="search">
<label>Search<input id="search" type="search" placeholder="Text, id or #row" spellcheck="false" autocomplete="off"></label>
<label>Show<select id="show" autocomplete="off"></select></label>
<label>Label<select id="label" autocomplete="off"></select></label>
<label>Order<select id="order" autocomplete="off"></select></label>
</div>
<div class="spread"><p id="count" role="status" tabindex="-1"></p>
<ul class="legend">${Object.entries(OUTCOME_NAMES).map(([outcome, name]) => html`<li><mark class="${outcome}">${name}</mark></li>`)}</ul></div>
<noscript><p>The list of posts needs JavaScript.</p></noscript>
<ol id="list"></ol>
<div class="spread"><button type="button" id="previous">Previous</button><button type="button" id="next">Next</button></div>`;

function* pagePosts({ name, gold, systems }: Report): Generator<PagePost> {
  // As in the entity F1, predicted labels count only if the gold has some.
  const labelled = gold.some(({ spans }) => spans.some(({ label }) => label));
  const shown = (spans: Span[]): Span[] =>
    spans.map(({ start, end, label, score }) => ({ start, end, label, score: score && Number(score.toFixed(2)) }));
  for (const [post, { text, spans, place, ids, index = post }] of gold.entries()) {
    yield {
      index,
      ids,
      text,
      place: place?.replace(`${name}, `, ''),
      gold: shown(spans),
      systems: systems.map(({ predicted, f1s }) => ({
        spans: shown(predicted[post]),
        f1: f1s[post],
        exact: sameSpans(predicted[post], spans, labelled),
      })),
    };
  }
}

/** The page in pieces. Posts go in as data, of which the script shows a few at a time. */
export function* renderReport(report: Report): Generator<string> {
  const { name, gold, systems, logs, skipped } = report;
  const sections = [
    { id: 'scores', title: 'Scores', content: scoresSection(report) },
    { id: 'length', title: 'Span length', content: lengthSection(report) },
    { id: 'words', title: 'Words', content: wordsSection(report) },
    { id: 'threshold', title: 'Threshold', content: thresholdSection(report) },
    ...(logs.length > 0 ? [{ id: 'training', title: 'Training', content: trainingSection(report) }] : []),
    { id: 'posts', title: 'Posts', content: POSTS },
  ];
  const names = systems.map((system) => system.name);
  const [head, tail] = pageFrame(`toxspan report: ${name}`, REPORT_SCRIPT, REPORT_STYLE);
  yield head;
  yield html`<header><h1>toxspan <span>report</span></h1><p><strong>${names.join(' against ')}</strong><br>on ${counted(gold.length, 'post')} of ${name}</p></header>
${skippedNotice(skipped)}<nav aria-label="Sections">${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
<main class="${systems.length === 1 && 'single'}">${sections.map(({ id, title, content }) => html`<section id="${id}"><h2>${title}</h2>${content}</section>\n`)}</main>
<script type="application/json" id="data">`.source;
  let separator = '[';
  for (const post of pagePosts(report)) {
    // Without a "<", no text can end the element or open a comment in it.
    yield separator + JSON.stringify(post).replaceAll('<', '\\u003c');
    separator = ',\n';
  }
  yield `]</script>\n${tail}`;
}
