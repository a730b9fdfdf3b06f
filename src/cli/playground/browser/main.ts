// The playground's script: runs the embedded model at each change of the text or the settings.
import type { DetectOptions } from '../../../detector/detector.js';
import { analyze } from '../../../detector/embedded.js';
import { byId, element, fill } from '../../../research/report/browser/dom.js';
import { counted } from '../../../research/report/format.js';
import { fitLabels, markedText, spanRows, tokenCards } from './views.js';

/** The page redraws every token at each key, which would lag on a longer text. */
const MAX_LENGTH = 20_000;

const EXAMPLES = {
  Insult: 'Thanks for the link, but only an idiot would believe it. What a stupid, pathetic excuse for an article.',
  Swearing: 'The update broke my settings again. I am so tired of this crap.',
  Disguised: 'You are an id!ot, and your friend is a m0ron.',
  Harmless: 'That is a fair assessment. See you at the kung-fu class!',
};

const input = byId<HTMLTextAreaElement>('text');
const slider = byId<HTMLInputElement>('threshold');
const assume = byId<HTMLInputElement>('assume');

/** Left out until the slider moves, so that the page shows what a plain `detect(text)` gives. */
let threshold: number | undefined;

function callWith(options: DetectOptions): string {
  const given = Object.entries(options).flatMap(([key, value]) => (value ? [`${key}: ${value}`] : []));
  return `import { detect } from 'toxspan/detect';\n\ndetect(text${given.length > 0 ? `, { ${given.join(', ')} }` : ''});`;
}

function update(): void {
  const tooLong = input.value.length > MAX_LENGTH;
  const text = tooLong ? '' : input.value;
  const options = { threshold, assumeToxic: assume.checked };
  const { spans, words, model, threshold: applied } = analyze(text, options);
  slider.value = `${applied}`;
  byId('threshold-value').textContent = applied.toFixed(2);
  fitLabels(fill(byId('marks'), markedText(text, spans)));
  fill(byId('span-rows'), spanRows(text, spans));
  fill(byId('tokens'), tokenCards(words, spans));
  byId('spans').hidden = spans.length === 0;
  byId('code').textContent = callWith(options);
  byId('model').textContent = model;
  const status = tooLong
    ? `Not checked: this page takes up to ${counted(MAX_LENGTH, 'character')}. For more, use toxspan detect.`
    : `${counted(spans.length, 'span')} found`;
  // A screen reader speaks each change, even to the same words.
  if (byId('status').textContent !== status) byId('status').textContent = status;
}

const buttons = Object.entries(EXAMPLES).map(([name, text]) => {
  const button = element('button', {}, [name]);
  button.addEventListener('click', () => {
    input.value = text;
    update();
  });
  return button;
});
fill(byId('examples'), [element('small', {}, ['Try']), ...buttons]);

for (const control of [input, assume]) control.addEventListener('input', update);
slider.addEventListener('input', () => {
  threshold = slider.valueAsNumber;
  update();
});
byId('reset').addEventListener('click', () => {
  threshold = undefined;
  update();
});
addEventListener('resize', () => fitLabels(byId('marks')));

// Someone may have started typing while the model loaded.
input.value ||= EXAMPLES.Insult;
update();
