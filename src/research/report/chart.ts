// Line charts and bars as SVG. Places are percentages, so a chart fits any width and its text keeps its size.
import { fixed } from '../../display/format.js';
import { html, type Markup, table } from '../../display/markup.js';

export interface Chart {
  title: string;
  /** `range` is left out where the values are counts, such as epochs. */
  x: { name: string; values: readonly number[]; range?: [number, number] };
  /** Up to three, each with a value or a gap for each x. Dashes tell them apart, as well as colour. */
  series: readonly { name: string; values: readonly (number | undefined)[] }[];
  /** The point of the first series that gets a ring. */
  ring?: { index: number; name: string };
}

/** More dots than this would hide the line. */
const MOST_DOTS = 40;

/** Round values, a few steps apart, from `low` or below to `high` or above. */
export function ticks(low: number, high: number, leastStep = 0.001): number[] {
  const rough = Math.max(high / 5 - low / 5, Math.abs(high) / 1e6, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough * (1 - 1e-9)) ?? 10);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const spare = first >= last ? 1 : 0;
  return Array.from({ length: last - first + 1 + 2 * spare }, (_, index) =>
    Number(((first - spare + index) * step).toPrecision(12)),
  );
}

/** A value's place on an axis, from 0 to 100. */
function along(axis: readonly number[]): (value: number) => number {
  return (value) => Math.round((1e4 * (value - axis[0])) / (axis[axis.length - 1] - axis[0])) / 100;
}

export function lineChart({ title, x, series, ring }: Chart): Markup {
  const known = series.flatMap(({ values }) => values.filter((value) => value !== undefined));
  if (known.length === 0) return html`<p class="note">${title}: no values.</p>`;
  const xs = x.range ? ticks(...x.range) : ticks(x.values[0], x.values[x.values.length - 1], 1);
  const ys = ticks(Math.min(...known), Math.max(...known));
  const [left, top] = [along(xs), along(ys.toReversed())];
  const decimals = Math.max(...ys.map((value) => `${value}`.split('.')[1]?.length ?? 0));
  const dot = (index: number, value: number | undefined, radius: number): Markup | false =>
    value !== undefined && html`<circle cx="${left(x.values[index])}%" cy="${top(value)}%" r="${radius}"/>`;
  const lines = series.map(({ values }, kind) => {
    const path = values.map((value, index) =>
      value === undefined ? '' : `${values[index - 1] === undefined ? 'M' : 'L'}${left(x.values[index])} ${top(value)}`,
    );
    const dots = values.length <= MOST_DOTS && values.map((value, index) => dot(index, value, 2.5));
    return html`<g class="series-${kind}"><svg viewBox="0 0 100 100" preserveAspectRatio="none"><path d="${path}"/></svg>${dots}</g>`;
  });
  const key = (drawing: Markup, name: string): Markup => html`<li><svg aria-hidden="true">${drawing}</svg>${name}</li>`;
  const rows = x.values.map((value, index) => [
    value,
    ...series.map(({ values }) => (values[index] === undefined ? '–' : fixed(values[index]))),
  ]);
  return html`<figure class="chart"><figcaption>${title}</figcaption>
<ul class="legend">${series.map(({ name }, kind) => key(html`<path class="series-${kind}" d="M0 8H28"/>`, name))}
${ring && key(html`<circle class="ring" cx="20" cy="8" r="6"/>`, ring.name)}</ul>
<div class="plot"><svg role="img" aria-label="${title}: a line chart of the values below">
${ys.map((y) => html`<line x2="100%" y1="${top(y)}%" y2="${top(y)}%"/><text class="y" x="-8" y="${top(y)}%">${y.toFixed(decimals)}</text>`)}
${xs.map((value) => html`<text x="${left(value)}%" y="100%" dy="20">${value}</text>`)}
<text x="50%" y="100%" dy="38">${x.name}</text>${lines.toReversed()}
<g class="ring">${ring && dot(ring.index, series[0].values[ring.index], 7)}</g></svg></div>
<details><summary>Values</summary>${table(title, [x.name, ...series.map(({ name }) => name)], rows)}</details></figure>`;
}

/** A score from 0 to 1, as a bar and in figures. */
export function bar(value: number): Markup {
  return html`<svg class="bar" aria-hidden="true"><rect width="${(100 * value).toFixed(1)}%" height="100%"/></svg>${fixed(value)}`;
}
