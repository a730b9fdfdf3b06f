// The report's tables and charts.

import { bootstrapRows, fixed, LETTERS, scoreRows, verdict } from '../../display/format.js';
import { html, type Markup, table } from '../../display/markup.js';
import { scoreByLength } from '../../metrics/breakdown.js';
import { bar, lineChart } from './chart.js';
import type { TrainingLog } from './training-log.js';
import type { Report, ScoredSystem } from './types.js';
import { type WordErrors, wordErrors } from './words.js';

const MOST_WORDS = 15;

/** A card for each system, side by side. */
function perSystem({ systems }: Report, content: (system: ScoredSystem, index: number) => Markup): Markup {
  const cards = systems.map(
    (system, index) =>
      html`<div class="card">${systems.length > 1 && html`<h3><b class="letter">${LETTERS[index]}</b> ${system.name}</h3>`}${content(system, index)}</div>`,
  );
  return html`<div class="columns">${cards}</div>`;
}

/** Rows that are indented for a terminal. */
const indented = (rows: string[][]): (Markup | string)[][] =>
  rows.map(([name, ...cells]) => [name.startsWith(' ') ? html`<span class="minor">${name}</span>` : name, ...cells]);

export function scoresSection(report: Report): Markup {
  const systems = perSystem(report, ({ scores }) => {
    const [[name, f1], ...rest] = scoreRows([scores], report.metric);
    const labels = Object.entries(scores.entities.labels).map(([label, { precision, recall, f1, gold }]) => [
      label || '(no label)',
      ...[precision, recall, f1].map(fixed),
      gold,
    ]);
    const labelled = Object.keys(scores.entities.labels).some(Boolean);
    return html`<div class="columns"><div><p class="headline"><b>${f1}</b> ${name}</p>${table('Scores', [], indented(rest))}</div>
${labelled && table('Entities by label', ['Label', 'Precision', 'Recall', 'F1', 'Gold'], labels)}</div>`;
  });
  const { bootstrap } = report;
  if (!bootstrap) return systems;
  return html`${systems}<div class="card columns"><div><h3>Paired bootstrap</h3><p><strong>${verdict(bootstrap)}</strong></p>
<p class="note">From 10,000 resamples of the posts. It covers the choice of posts, not the spread between training seeds.</p></div>
${table('Paired bootstrap', [], indented(bootstrapRows(bootstrap, report.metric)))}</div>`;
}

export function lengthSection(report: Report): Markup {
  return html`${perSystem(report, ({ predicted }) => {
    const rows = scoreByLength(report.gold, predicted).map(({ words, posts, f1 }) => [
      words,
      posts,
      f1 === null ? '–' : bar(f1),
    ]);
    return table('F1 by span length', ['Words', 'Posts', 'F1'], rows);
  })}<p class="note">Gold and predicted spans are each grouped by their own length. A post counts in each group in which it has a span.</p>`;
}

export function wordsSection(report: Report): Markup {
  const list = (title: string, words: WordErrors[], fault: string): Markup => {
    const rows = words.map(({ word, errors, outOf, cost, posts }) => [
      html`<button type="button" class="word" data-fault="${fault}" data-posts="${posts.join()}"><bdi>${word}</bdi></button>`,
      `${errors} of ${outOf}`,
      fixed(cost / report.gold.length),
    ]);
    const none = html`<p class="note">${title}: none.</p>`;
    return rows.length > 0 ? table(title, [title, 'Times', 'F1 lost'], rows) : none;
  };
  return html`<p class="note">Ranked by the SemEval F1 that they cost: each post’s loss is shared among its wrong words. Choose a word to see its posts.</p>
${perSystem(report, ({ predicted, f1s }, index) => {
  const { missed, wrong } = wordErrors(report.gold, predicted, f1s, MOST_WORDS);
  const by = report.systems.length > 1 ? ` by ${LETTERS[index]}` : '';
  return html`<div class="columns narrow">${list('Missed', missed, `missed${by}`)}${list('Wrongly flagged', wrong, `wrongly flagged${by}`)}</div>`;
})}`;
}

export function thresholdSection(report: Report): Markup {
  return perSystem(report, ({ curve, scores }) => {
    if (!curve?.points.length) return html`<p class="note">${curve?.note}</p>`;
    const { points, note } = curve;
    const f1s = points.map(({ f1 }) => f1);
    const best = f1s.indexOf(Math.max(...f1s));
    return html`${lineChart({
      title: 'Scores by threshold',
      x: { name: 'Threshold', values: points.map(({ threshold }) => threshold), range: [0, 1] },
      series: [
        { name: 'F1', values: f1s },
        { name: 'Precision', values: points.map(({ precision }) => precision) },
        { name: 'Recall', values: points.map(({ recall }) => recall) },
      ],
      ring: { index: best, name: `Best on this data: ${fixed(f1s[best])} at ${points[best].threshold}` },
    })}<p class="note"><strong>The best threshold was picked on these very posts, so expect a lower F1 from it on new ones.</strong> Choose a threshold on dev data, not on a test set.</p>
<p class="note">${note} As scored above, the SemEval F1 is ${fixed(scores.f1)}. Precision is 0 for a post whose spans are all missed, so it can fall.</p>`;
  });
}

function trainingCard({ name, epochs }: TrainingLog): Markup {
  const x = { name: 'Epoch', values: epochs.map(({ epoch }) => epoch) };
  const kept = epochs.findLastIndex(({ best }) => best);
  const loss = lineChart({
    title: 'Training loss',
    x,
    series: [{ name: 'Loss', values: epochs.map(({ loss }) => loss ?? undefined) }],
  });
  const dev = lineChart({
    title: 'Dev F1',
    x,
    series: [
      { name: 'SemEval F1', values: epochs.map(({ dev }) => dev?.f1) },
      { name: 'Entity F1', values: epochs.map(({ dev }) => dev?.entityF1) },
    ],
    ring: kept < 0 ? undefined : { index: kept, name: `Kept: epoch ${epochs[kept].epoch}` },
  });
  const noDev = html`<p class="note">No dev F1: the run had no dev set.</p>`;
  return html`<div class="card"><h3>${name}</h3><div class="columns">${loss}${epochs.some(({ dev }) => dev) ? dev : noDev}</div></div>`;
}

export function trainingSection({ logs }: Report): Markup {
  return html`${logs.map(trainingCard)}`;
}
