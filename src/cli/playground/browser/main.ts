// The playground's script: loads a detector, and runs it at each change of the text or the settings.
import type { Detector } from '../../../detector/detector.js';
import { byId, fill } from '../../../research/report/browser/dom.js';
import { describeVerdict } from '../../../research/report/flag.js';
import { counted } from '../../../research/report/format.js';
import { drawMarks } from './editor.js';
import { addExamples, EXAMPLES } from './examples.js';
import { attributeRows, codeFor, fillInSteps, spanRow, tokenCard } from './views.js';

/** The page reads and marks the whole text at each key, which would lag on a longer one. */
const MAX_LENGTH = 20_000;

type Analyzer = Pick<Detector, 'analyze'>;

const input = byId<HTMLTextAreaElement>('text');
const slider = byId<HTMLInputElement>('threshold');
const assume = byId<HTMLInputElement>('assume');

/** The detector in use, or the reason why there is none. */
let detector: Analyzer | string = 'Loading the model…';

/** Left out until the slider moves, so that the page shows what a plain `detect(text)` gives. */
let threshold: number | undefined;

/** Draws the results, and returns the words that sum them up. */
function check(text: string, { analyze }: Analyzer): string {
  const options = { threshold, assumeToxic: assume.checked };
  const analysis = analyze(text, options);
  const { spans, words, flagged, attributes } = analysis;
  slider.value = `${analysis.threshold}`;
  byId('threshold-value').textContent = analysis.threshold.toFixed(2);
  drawMarks(text, spans);
  byId('verdict').textContent = describeVerdict(analysis);
  byId('verdict').classList.toggle('flagged', flagged);
  fill(byId('attributes'), attributeRows(attributes));
  fillInSteps(byId('span-rows'), byId('more-spans'), spans, spanRow(text));
  fillInSteps(byId('tokens'), byId('more-tokens'), words, tokenCard(words, spans));
  byId('spans').hidden = spans.length === 0;
  byId('code').textContent = codeFor(text, options);
  byId('model').textContent = analysis.model;
  return `${flagged ? 'Flagged, ' : ''}${counted(spans.length, 'span')} found`;
}

function update(): void {
  const tooLong = `Not checked: this page takes up to ${counted(MAX_LENGTH, 'character')}. For more, use toxspan detect.`;
  const ready = input.value.length > MAX_LENGTH ? tooLong : detector;
  document.body.classList.toggle('unchecked', typeof ready === 'string');
  if (typeof ready === 'string') drawMarks('', []);
  const status = typeof ready === 'string' ? ready : check(input.value, ready);
  // A screen reader speaks each change, even to the same words.
  if (byId('status').textContent !== status) byId('status').textContent = status;
}

async function useDetector(load: () => Promise<Analyzer>): Promise<void> {
  try {
    const loaded = await load();
    // A detector may open its weights only at its first call.
    loaded.analyze('');
    detector = loaded;
  } catch (error) {
    detector = `The model could not be loaded (${(error as Error).message}). Reload the page to try again.`;
  }
  update();
}

async function loadEmbedded(): Promise<Analyzer> {
  if (!('toxspanWeights' in globalThis)) throw new Error('weights.js is missing or damaged');
  return import('../../../detector/embedded.js');
}

for (const control of [input, assume]) control.addEventListener('input', update);
slider.addEventListener('input', () => {
  threshold = slider.valueAsNumber;
  update();
});
byId('reset').addEventListener('click', () => {
  threshold = undefined;
  update();
});
addExamples(input, update);

// Someone may have started typing while the page loaded.
input.value ||= EXAMPLES.Insult;
useDetector(loadEmbedded);
