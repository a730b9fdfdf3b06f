// The playground's script: runs the chosen detector at each change of the text or the settings.
import { ToxspanError } from '../../../common/errors.js';
import type { DetectOptions } from '../../../detector/options.js';
import type { Analysis } from '../../../detector/show.js';
import { byId, fill } from '../../../display/browser/dom.js';
import { counted } from '../../../display/format.js';
import { describeUnscored, describeVerdict, isUnjudged } from '../../../display/verdict.js';
import { visible } from '../../../display/visible.js';
import type { Span } from '../../../spans/types.js';
import { type Analyze, OFFERS, type Offer } from './detectors.js';
import { drawMarks } from './editor.js';
import { addExamples, EXAMPLES } from './examples.js';
import { addRules } from './rules.js';
import { attributeRows, codeFor, fillInSteps, spanRow, tokenCard, unscoredRow } from './views.js';

/** The page reads and marks the whole text at each key, which would lag on a longer one. */
const MAX_LENGTH = 20_000;

/** An answer that comes sooner needs no word about the wait. */
const PATIENCE_MS = 300;

const input = byId<HTMLTextAreaElement>('text');
const slider = byId<HTMLInputElement>('threshold');
const assume = byId<HTMLInputElement>('assume');
const chooser = byId<HTMLSelectElement>('detector');
const kind = byId<HTMLSelectElement>('kind');
const rules = addRules(update);

const LOADING = 'Loading the model…';

/** Each detector that has been asked for, or the reason why it cannot be used yet. `busy` while it has a text. */
const detectors = new Map<Offer, string | { analyze: Analyze; busy?: boolean }>();

/** Left out until the slider moves, so that the page shows what a plain `detect(text)` gives. */
let threshold: number | undefined;

/** Counts the changes, so that the answer to an earlier one is not shown. */
let changes = 0;
let marked: { text: string; spans: readonly Span[] } = { text: '', spans: [] };
let waiting: number | undefined;

function hasFailed(offer: Offer): boolean {
  const detector = detectors.get(offer);
  return typeof detector === 'string' && detector !== LOADING;
}

function say(status: string, checked: boolean): void {
  clearTimeout(waiting);
  waiting = undefined;
  document.body.classList.toggle('unchecked', !checked);
  if (!checked) drawMarks('', []);
  byId('retry').hidden = !hasFailed(OFFERS[chooser.value]);
  // A screen reader speaks each change, even to the same words.
  if (byId('status').textContent !== status) byId('status').textContent = status;
}

function show(text: string, options: DetectOptions, analysis: Analysis, { imports }: Offer): void {
  const { spans, words, flagged, attributes, unscored } = analysis;
  const found = `${flagged ? 'Flagged, ' : ''}${counted(spans.length, 'span')} found`;
  say(isUnjudged(analysis) ? `${found}; ${describeUnscored(unscored)}` : found, true);
  document.body.dataset.standing = flagged ? 'flagged' : isUnjudged(analysis) ? 'unjudged' : 'clean';
  const { quote } = visible(text, options.markup);
  slider.value = `${analysis.threshold}`;
  byId('threshold-value').textContent = analysis.threshold.toFixed(2);
  marked = { text, spans };
  drawMarks(text, spans);
  byId('verdict').textContent = describeVerdict(analysis);
  fill(byId('attributes'), attributeRows(attributes));
  fillInSteps(byId('span-rows'), byId('more-spans'), spans, spanRow(quote(spans)));
  fillInSteps(byId('tokens'), byId('more-tokens'), words, tokenCard(words, quote(words), spans));
  fillInSteps(byId('unscored-rows'), byId('more-unscored'), unscored, unscoredRow(quote(unscored)));
  byId('unscored').hidden = unscored.length === 0;
  byId('spans').hidden = spans.length === 0;
  byId('code').textContent = codeFor(imports, text, options);
  byId('model').textContent = analysis.model;
}

/**
 * The earlier text's result is dimmed at once. The marks must wrap as the new text does. Those before the change
 * stay, so that they do not blink.
 */
function showWaiting(text: string): void {
  document.body.dataset.standing = 'stale';
  const kept = marked.spans.filter(({ end }) => text.startsWith(marked.text.slice(0, end)));
  drawMarks(text, kept);
  waiting ??= window.setTimeout(() => say('Checking…', !document.body.classList.contains('unchecked')), PATIENCE_MS);
}

function chosenOptions(): DetectOptions {
  const username = kind.value === 'username';
  const markup = username ? undefined : ((kind.value || undefined) as DetectOptions['markup']);
  return { threshold, assumeToxic: assume.checked, markup, username };
}

async function update(): Promise<void> {
  const [change, text, offer] = [++changes, input.value, OFFERS[chooser.value]];
  const tooLong = `Not checked: this page takes up to ${counted(MAX_LENGTH, 'character')}. For more, use toxspan detect.`;
  const detector = text.length > MAX_LENGTH ? tooLong : (detectors.get(offer) ?? LOADING);
  const given = rules();
  if (typeof detector === 'string') return say(detector, false);
  if (typeof given === 'string') return say(`Not checked: ${given.split(':')[0]} needs mending.`, false);
  if (detector.busy) return showWaiting(text);
  try {
    const options = { ...chosenOptions(), ...given };
    const answer = detector.analyze(text, options);
    detector.busy = answer instanceof Promise;
    if (detector.busy) showWaiting(text);
    const analysis = await answer;
    detector.busy = false;
    if (change === changes) return show(text, options, analysis, offer);
  } catch (error) {
    const { message } = error as Error;
    detector.busy = false;
    if (!(error instanceof ToxspanError)) detectors.set(offer, `The model failed (${message}).`);
    else if (change === changes) return say(`Not checked: ${message.replace(/^analyze: /, '')}.`, false);
  }
  return update();
}

/** Loads the chosen detector if it is new, or if it failed before. */
async function useDetector(): Promise<void> {
  const offer = OFFERS[chooser.value];
  if (!detectors.has(offer) || hasFailed(offer)) {
    detectors.set(offer, LOADING);
    update();
    try {
      const analyze = await offer.load();
      // A detector may open its weights only at its first call.
      await analyze('');
      detectors.set(offer, { analyze });
    } catch (error) {
      detectors.set(offer, `The model could not be loaded (${(error as Error).message}).`);
    }
  }
  return update();
}

for (const control of [input, assume, kind]) control.addEventListener('input', update);
chooser.addEventListener('change', useDetector);
byId('retry').addEventListener('click', useDetector);
// After Back, a browser may have changed the controls without a word.
addEventListener('pageshow', ({ persisted }) => persisted && useDetector());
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
useDetector();
