// Turns the detector's findings into the playground's elements.
import { element } from '../../../research/report/browser/dom.js';
import { neutralise } from '../../../research/report/neutralise.js';
import { describeFinding, toSegments } from '../../../spans/segments.js';
import type { Span, Token } from '../../../spans/types.js';
import { spansToTags } from '../../../tagging/encode.js';

/** The text exactly as it is, since it must wrap like the text area that lies over it. */
export function markedText(text: string, spans: readonly Span[]): (HTMLElement | string)[] {
  const pieces = toSegments(text, spans).map((segment) => {
    if (segment.spans.length === 0) return segment.text;
    const mark = element('mark', {}, [segment.text]);
    mark.dataset.finding = segment.spans.map(describeFinding).join(', ');
    mark.dataset.score = segment.spans[0].score?.toFixed(2);
    return mark;
  });
  // A text area shows a line after a final line end, and other elements do not.
  return [...pieces, '\n'];
}

/** Pixels between a label and what follows it. */
const GAP = 4;

/**
 * Moves back a label that would stick out at the right, and cuts one that would run into the next down to its score.
 * All are measured first, so that the page is laid out once.
 */
export function fitLabels(box: HTMLElement): void {
  const marks = Array.from(box.querySelectorAll('mark'));
  for (const mark of marks) mark.className = '';
  const { right } = box.getBoundingClientRect();
  const labels = marks.map((mark) => {
    const { left, top } = mark.getClientRects()[0];
    const width = Number.parseFloat(getComputedStyle(mark, '::before').width) + GAP;
    return { mark, left, top, width, shift: Math.min(0, right - left - width) };
  });
  for (const [index, { mark, left, top, width, shift }] of labels.entries()) {
    const next = labels[index + 1];
    const tight = next?.top === top && next.left > left && left + width > next.left + next.shift;
    mark.className = tight ? 'tight' : '';
    mark.style.setProperty('--shift', `${tight ? 0 : shift}px`);
  }
}

/** The figure beside it says the same, so screen readers skip it. */
function bar(score: number): HTMLElement {
  const made = element('span', { className: 'bar' });
  made.style.setProperty('--score', `${100 * score}%`);
  return made;
}

export function spanRows(text: string, spans: readonly Span[]): HTMLElement[] {
  return spans.map(({ start, end, label = '–', score = 0 }) =>
    element('tr', {}, [
      element('th', { scope: 'row' }, [element('mark', { dir: 'auto' }, [neutralise(text.slice(start, end))])]),
      element('td', {}, [label]),
      element('td', {}, [bar(score), score.toFixed(2)]),
      element('td', {}, [`${start}–${end}`]),
    ]),
  );
}

export function tokenCards(words: readonly (Token & { score: number })[], spans: readonly Span[]): HTMLElement[] {
  const tags = spansToTags(
    words,
    spans.map(({ start, end }) => ({ start, end })),
    { scheme: 'BIO' },
  );
  return words.map(({ text, score }, index) =>
    element('li', { className: tags[index] === 'O' ? '' : 'tagged' }, [
      element('bdi', {}, [neutralise(text)]),
      bar(score),
      element('small', {}, [element('b', {}, [tags[index]]), ` ${score.toFixed(2)}`]),
    ]),
  );
}
