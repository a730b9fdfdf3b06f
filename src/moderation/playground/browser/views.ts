// Turns the detector's findings into the playground's elements.
import type { DetectOptions } from '../../../detector/options.js';
import type { Unscored } from '../../../detector/rules/unscored.js';
import { element, fill } from '../../../display/browser/dom.js';
import { neutralise } from '../../../display/neutralise.js';
import { attributeName, UNSCORED_NAMES, type Verdict } from '../../../display/verdict.js';
import type { Span, Token } from '../../../spans/types.js';
import { spansToTags } from '../../../tagging/encode.js';

/** Laying out thousands of rows at each key would make typing lag. */
const FIRST_ITEMS = 60;

/** Fills a list with the first items. The button says how many are left, and each press shows several times as many. */
export function fillInSteps<Item>(
  list: HTMLElement,
  more: HTMLElement,
  items: readonly Item[],
  render: (item: Item, index: number) => HTMLElement,
  count = FIRST_ITEMS,
): void {
  fill(list, items.slice(0, count).map(render));
  more.hidden = items.length <= count;
  more.textContent = `Show more (${(items.length - count).toLocaleString('en')} left)`;
  more.onclick = () => fillInSteps(list, more, items, render, 5 * count);
}

/** A whole program. The characters that `neutralise` spells out mean the same in a string literal. */
export function codeFor(imports: string, text: string, options: DetectOptions): string {
  const given = Object.entries(options).flatMap(([key, value]) =>
    value ? [`${key}: ${neutralise(JSON.stringify(value))}`] : [],
  );
  const call = `(text${given.length > 0 ? `, { ${given.join(', ')} }` : ''})`;
  return `${imports}

const text = ${neutralise(JSON.stringify(text))};
const spans = detect${call};
const { flagged, reasons, attributes, unscored } = analyze${call};`;
}

/** The figure beside it says the same, so screen readers skip it. */
function bar(score: number): HTMLElement {
  const made = element('span', { className: 'bar' });
  made.style.setProperty('--score', `${100 * score}%`);
  return made;
}

export function attributeRows(attributes: Verdict['attributes']): HTMLElement[] {
  return Object.entries(attributes).map(([key, score]) =>
    element('li', {}, [
      element('span', { className: 'spread' }, [`${attributeName(key)} `, element('b', {}, [score.toFixed(2)])]),
      bar(score),
    ]),
  );
}

/** `quoted` holds each span's words. */
export function spanRow(quoted: readonly string[]): (span: Span, index: number) => HTMLElement {
  return ({ start, end, label = '–', score = 0 }, index) =>
    element('tr', {}, [
      element('th', { scope: 'row' }, [element('mark', { dir: 'auto' }, [neutralise(quoted[index])])]),
      element('td', {}, [label]),
      element('td', {}, [bar(score), score.toFixed(2)]),
      element('td', {}, [`${start}–${end}`]),
    ]);
}

export function unscoredRow(quoted: readonly string[]): (range: Unscored, index: number) => HTMLElement {
  return ({ start, end, reason }, index) =>
    element('tr', {}, [
      element('th', { scope: 'row' }, [element('bdi', {}, [neutralise(quoted[index])])]),
      element('td', {}, [UNSCORED_NAMES[reason]]),
      element('td', {}, [`${start}–${end}`]),
    ]);
}

type Word = Token & { score: number };

export function tokenCard(
  words: readonly Word[],
  quoted: readonly string[],
  spans: readonly Span[],
): (word: Word, index: number) => HTMLElement {
  const tags = spansToTags(
    words,
    spans.map(({ start, end }) => ({ start, end })),
    { scheme: 'BIO' },
  );
  return ({ score }, index) =>
    element('li', { className: tags[index] === 'O' ? '' : 'tagged' }, [
      element('bdi', {}, [neutralise(quoted[index])]),
      bar(score),
      element('small', {}, [element('b', {}, [tags[index]]), ` ${score.toFixed(2)}`]),
    ]);
}
