// The review page's script: records each decision, moves on to the next comment, and saves the file.
import { byId } from '../../../display/browser/dom.js';
import { counted, shortened } from '../../../display/format.js';
import { type Decision, Decisions } from './decisions.js';

const FILE = 'decisions.jsonl';

const cards = Array.from(document.querySelectorAll<HTMLElement>('.rows > li'));
const keyOf = (card: HTMLElement): string => card.dataset.key as string;
const places = new Map(cards.map((card, place) => [keyOf(card), place]));
const [undoButton, saveButton, forgetButton] = ['undo', 'save', 'forget'].map((id) => byId<HTMLButtonElement>(id));
const hide = byId<HTMLInputElement>('hide');

const isClean = (card: HTMLElement): boolean => card.classList.contains('clean');
const isShown = (card: HTMLElement): boolean => !(hide.checked && isClean(card));
const isOpen = (card: HTMLElement): boolean => isShown(card) && !card.dataset.decision;

/** `urgent` counts the undecided comments that are flagged or were not judged. */
const counts = { kept: 0, removed: 0, urgent: cards.filter((card) => !isClean(card)).length };
/** The place of the comment that a key decides on. There is none once all are decided. */
let current = -1;
let unsaved = false;

const decisions = new Decisions(new Set(places.keys()), (key, decision) => {
  const card = cards[places.get(key) as number];
  const before = card.dataset.decision as Decision | undefined;
  if (before) counts[before]--;
  if (decision) counts[decision]++;
  if (!isClean(card)) counts.urgent += Number(!decision) - Number(!before);
  card.dataset.decision = decision ?? '';
  for (const button of Array.from(card.querySelectorAll('button'))) button.ariaPressed = `${button.value === decision}`;
  unsaved = true;
});

function report(status = ''): void {
  const [left, urgent, kept, removed] = [cards.length - decisions.size, counts.urgent, counts.kept, counts.removed].map(
    (count) => count.toLocaleString('en'),
  );
  byId('left').textContent = `${left} left`;
  byId('urgent').textContent = `${urgent} flagged or not judged`;
  byId('tally').textContent = `${kept} kept · ${removed} removed`;
  byId<HTMLProgressElement>('progress').value = decisions.size / (cards.length || 1);
  byId('status').textContent = status;
  byId('unkept').hidden = decisions.lasting;
  for (const button of [undoButton, saveButton, forgetButton]) button.disabled = decisions.size === 0;
}

/** Without `block`, nothing scrolls. */
function choose(place: number, block?: ScrollLogicalPosition): void {
  cards[current]?.classList.remove('current');
  current = place;
  cards[current]?.classList.add('current');
  if (!block) return;
  cards[current]?.focus({ preventScroll: true });
  cards[current]?.scrollIntoView({ block });
}

/** The next undecided comment. After the last, the search goes on from the top. */
function nextOpen(): number {
  for (let step = 1; step <= cards.length; step++) {
    if (isOpen(cards[(current + step) % cards.length])) return (current + step) % cards.length;
  }
  return -1;
}

const nameOf = (card: HTMLElement): string =>
  shortened(card.querySelector('.id')?.textContent ?? '') || `#${JSON.parse(card.dataset.record as string).row}`;

/** Under a finger the page moves no more than it must. For keys, each comment comes to the same place. */
function decide(decision: Decision, block: ScrollLogicalPosition): void {
  const card = cards[current];
  decisions.decide(keyOf(card), decision);
  choose(nextOpen(), block);
  const done = current < 0 ? ` No more ${hide.checked ? 'are shown' : 'are left'}: save your decisions.` : '';
  report(`${decision === 'kept' ? 'Kept' : 'Removed'} ${nameOf(card)}.${done}`);
}

/** A key never decides on a comment that is out of sight. It brings the comment back instead. */
function decideByKey(decision: Decision): void {
  if (current < 0) return;
  const { top, bottom } = cards[current].getBoundingClientRect();
  const margin = 48;
  if (bottom > byId('bar').getBoundingClientRect().bottom + margin && top < innerHeight - margin)
    decide(decision, 'start');
  else choose(current, 'start');
}

function move(step: 1 | -1): void {
  let place = (current < 0 && step < 0 ? cards.length : current) + step;
  while (cards[place] && !isShown(cards[place])) place += step;
  choose(cards[place] ? place : current, 'start');
}

function undo(): void {
  const place = places.get(decisions.undo() ?? '');
  if (place === undefined) return;
  if (!isShown(cards[place])) hide.checked = false;
  choose(place, 'start');
  report(`Took back the decision on ${nameOf(cards[place])}.`);
}

/** The decided rows, in the input's order. A record is not written anew, since an id may be too long for a number. */
function save(): void {
  const lines = cards
    .flatMap(({ dataset: { record = '', decision } }) =>
      decision ? { row: JSON.parse(record).row, line: `${record.slice(0, -1)},"decision":"${decision}"}\n` } : [],
    )
    .sort((a, b) => a.row - b.row)
    .map(({ line }) => line);
  if (lines.length === 0) return;
  const href = URL.createObjectURL(new Blob(lines, { type: 'application/jsonl' }));
  Object.assign(document.createElement('a'), { href, download: FILE }).click();
  unsaved = false;
  report(`${FILE} has ${counted(lines.length, 'decision')}. Look for it in your downloads.`);
}

/** Where the chosen comment is hidden, or another tab has decided on it, the next one takes its place. */
function refresh(block?: ScrollLogicalPosition): void {
  if (current < 0 || !isOpen(cards[current])) choose(nextOpen(), block);
  report();
}

const KEYS: Record<string, () => void> = {
  k: () => decideByKey('kept'),
  r: () => decideByKey('removed'),
  u: undo,
  s: save,
  arrowdown: () => move(1),
  arrowup: () => move(-1),
};
const SHORTCUTS: typeof KEYS = { z: undo, s: save };

addEventListener('keydown', (event) => {
  // On a keyboard without Latin letters, the keys in their places serve.
  const key = (event.key > '~' ? event.code.replace('Key', '') : event.key).toLowerCase();
  const command = event.ctrlKey || event.metaKey;
  const action = !event.altKey && !(command && event.shiftKey) && (command ? SHORTCUTS : KEYS)[key];
  if (!action) return;
  event.preventDefault();
  // A key that is held down would decide on comments that nobody has read.
  if (!event.repeat || key.startsWith('arrow')) action();
});

for (const type of ['focusin', 'click']) {
  addEventListener(type, ({ target }) => {
    const card = (target as Element).closest?.<HTMLElement>('.rows > li');
    if (!card) return;
    choose(places.get(keyOf(card)) as number);
    if (type === 'click' && target instanceof HTMLButtonElement) decide(target.value as Decision, 'nearest');
  });
}

undoButton.addEventListener('click', undo);
saveButton.addEventListener('click', save);
forgetButton.addEventListener('click', () => {
  if (!confirm(`Forget ${counted(decisions.size, 'decision')}? This cannot be undone.`)) return;
  decisions.forget();
  choose(-1);
  refresh();
});
hide.addEventListener('change', () => refresh());

addEventListener('storage', ({ key }) => {
  decisions.load(key);
  refresh();
});
addEventListener('beforeunload', (event) => {
  if (unsaved && !decisions.lasting) event.preventDefault();
});
// This also comes after Back, when the browser has restored the checkbox, and another tab may have decided more.
addEventListener('pageshow', () => {
  decisions.load();
  document.body.classList.add('ready');
  refresh(decisions.size > 0 ? 'start' : undefined);
});
history.scrollRestoration = 'manual';
