// HTML templates in which every value is text, unless another template made it.
import escapeHtml from 'escape-html';
import { neutralise } from './neutralise.js';

export class Markup {
  constructor(readonly source: string) {}
}

type Value = Markup | string | number | false | undefined | readonly Value[];

function render(value: Value): string {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(render).join('');
  return value === false || value === undefined ? '' : escapeHtml(neutralise(String(value)));
}

/** Lists are joined, and `false` and `undefined` leave nothing. Attributes must be quoted. */
export function html(strings: TemplateStringsArray, ...values: Value[]): Markup {
  return new Markup(strings.map((piece, index) => piece + render(values[index])).join(''));
}

/** The first cell of each row is its heading. */
export function table(label: string, head: readonly Value[], rows: readonly (readonly Value[])[]): Markup {
  const body = rows.map(
    ([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  const top =
    head.length > 0 && html`<thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead>`;
  return html`<div class="scroll"><table aria-label="${label}">${top}<tbody>${body}</tbody></table></div>`;
}
