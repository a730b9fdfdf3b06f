// One post of the report: its text, marked where each system agrees with the gold and where not.

import { element } from '../../../display/browser/dom.js';
import { counted, fixed, LETTERS, shortened } from '../../../display/format.js';
import { neutralise } from '../../../display/neutralise.js';
import { describeFinding } from '../../../spans/segments.js';
import type { Span } from '../../../spans/types.js';
import { compareSpans, OUTCOME_NAMES } from '../compare.js';
import type { PagePost } from '../types.js';

/** A longer post is laid out only when it is opened. */
const LONG_POST = 5000;

function spanList(name: string, text: string, spans: readonly Span[]): HTMLElement[] {
  const items = spans.map((span) =>
    element('span', { className: 'span' }, [
      element('bdi', {}, [neutralise(shortened(text.slice(span.start, span.end)))]),
      ' ',
      element('small', {}, [neutralise(describeFinding(span))]),
    ]),
  );
  return [element('dt', {}, [name]), element('dd', {}, items.length > 0 ? items : ['none'])];
}

function columns({ text, gold, systems }: PagePost): HTMLElement {
  const sides = systems.map(({ spans, f1 }, index) => {
    const pieces = compareSpans(text.length, gold, spans).map(({ start, end, outcome }) => {
      const piece = neutralise(text.slice(start, end));
      return outcome === 'plain'
        ? piece
        : element('mark', { className: outcome, title: OUTCOME_NAMES[outcome] }, [piece]);
    });
    const letter = systems.length > 1 ? [element('b', { className: 'letter' }, [LETTERS[index]]), ' '] : [];
    return element('div', {}, [
      element('p', { className: 'f1' }, [...letter, `F1 ${fixed(f1)}`]),
      element('p', { className: 'text', dir: 'auto' }, pieces),
      element('dl', {}, [...spanList('Gold', text, gold), ...spanList('Predicted', text, spans)]),
    ]);
  });
  return element('div', { className: 'columns' }, sides);
}

function folded(post: PagePost): HTMLElement {
  const f1s = post.systems.map(({ f1 }) => fixed(f1)).join(' and ');
  const details = element('details', {}, [
    element('summary', {}, [`A long post: ${counted(post.text.length, 'character')}, F1 ${f1s}`]),
  ]);
  details.addEventListener('toggle', () => details.append(columns(post)), { once: true });
  return details;
}

export function renderPost(post: PagePost): HTMLElement {
  const ids = (post.ids ?? []).flatMap(([name, value]) => [
    `${neutralise(name)} `,
    element('bdi', { className: 'id' }, [neutralise(value)]),
    ' · ',
  ]);
  return element('li', { className: 'card' }, [
    element('h3', {}, [`#${post.index} `, element('small', {}, [...ids, neutralise(post.place ?? '')])]),
    post.text.length > LONG_POST ? folded(post) : columns(post),
  ]);
}
