// Draws spans behind the text area, and labels over those that are in view.
import { byId, element, fill } from '../../../display/browser/dom.js';
import { firstIndex } from '../../../spans/algebra.js';
import { describeFinding, toSegments } from '../../../spans/segments.js';
import type { Span } from '../../../spans/types.js';

const [editor, layer, labelLayer] = ['editor', 'marks', 'labels'].map((id) => byId(id));

/** Pixels between a label and what follows it. */
const GAP = 4;

/**
 * Moves back a label that would stick out at the right, and cuts one that would run into the next down to its score.
 * All are measured first, so that the page is laid out once.
 */
function drawLabels(): void {
  const marks = Array.from(layer.querySelectorAll('mark'));
  const [view, box] = [editor, layer].map((part) => part.getBoundingClientRect());
  // A mark that wraps is labelled on its first line.
  const placeOf = (mark: HTMLElement): DOMRect => mark.getClientRects()[0];
  const firstBelow = (y: number): number => firstIndex(marks.length, (index) => placeOf(marks[index]).top > y);
  const inView = marks.slice(firstBelow(view.top - view.height / 2), firstBelow(view.bottom + view.height / 2));
  const labels = inView.map((mark) => element('span', {}, [mark.dataset.finding ?? '']));
  fill(labelLayer, labels);
  const places = inView.map((mark, index) => {
    const { left, top } = placeOf(mark);
    const width = labels[index].offsetWidth + GAP;
    return { mark, label: labels[index], left, top, width, shift: Math.min(0, box.right - left - width) };
  });
  // In right-to-left text, the next mark on the line is not the next in the text.
  places.sort((a, b) => a.top - b.top || a.left - b.left);
  for (const [index, { mark, label, left, top, width, shift }] of places.entries()) {
    const next = places[index + 1];
    const tight = next?.top === top && left + width > next.left + next.shift;
    if (tight) label.textContent = mark.dataset.score ?? '';
    label.style.translate = `${left + (tight ? 0 : shift) - box.left}px calc(${top - box.top}px - 100%)`;
  }
}

/** The text goes in exactly as it is, since it must wrap like the text area that lies over it. */
export function drawMarks(text: string, spans: readonly Span[]): void {
  const pieces = toSegments(text, spans).map((segment) => {
    if (segment.spans.length === 0) return segment.text;
    const mark = element('mark', {}, [segment.text]);
    mark.dataset.finding = segment.spans.map(describeFinding).join(', ');
    mark.dataset.score = segment.spans[0].score?.toFixed(2);
    return mark;
  });
  // A text area shows a line after a final line end, and other elements do not.
  fill(layer, [...pieces, '\n']);
  drawLabels();
}

editor.addEventListener('scroll', drawLabels);
new ResizeObserver(drawLabels).observe(editor);
