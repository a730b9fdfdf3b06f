// The report's script: searches, sorts and pages through the posts.

import { byId, fill } from '../../../display/browser/dom.js';
import { counted } from '../../../display/format.js';
import { neutralise } from '../../../display/neutralise.js';
import { compareSpans, type Outcome, sameSpans } from '../compare.js';
import type { PagePost } from '../types.js';
import { renderPost } from './post.js';

const PAGE_SIZE = 25;

type Filter = (post: PagePost, row: number) => boolean;

const posts: PagePost[] = JSON.parse(byId('data').textContent ?? '');
const paired = posts[0].systems.length > 1;

/** A phone types curly quotes and a keyboard straight ones, so a search must not tell them apart. */
const fold = (text: string): string =>
  text
    .replace(/[‘’‚ʼ´`′]/g, "'")
    .replace(/[“”„«»″]/g, '"')
    .replace(/\p{Pd}/gu, '-')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\s+/g, ' ');
const searchable: string[] = [];

function matching(query: string): Filter {
  if (/^#\d+$/.test(query)) return ({ index }) => index === Number(query.slice(1));
  return ({ text, ids = [] }, row) => {
    if (!query || ids.some(([, value]) => fold(value).trim() === query)) return true;
    searchable[row] ??= fold(text);
    return searchable[row].includes(query);
  };
}

const labelsOf = ({ gold, systems }: PagePost): string[] =>
  [gold, ...systems.map(({ spans }) => spans)].flat().flatMap(({ label }) => label || []);

const labels = [...new Set(posts.flatMap(labelsOf))].sort();

function having(wanted: Outcome): Filter {
  return ({ text, gold, systems }) =>
    systems.some(({ spans }) => compareSpans(text.length, gold, spans).some(({ outcome }) => outcome === wanted));
}

const differ: Filter = ({ text, systems: [a, b] }) =>
  a.exact !== b.exact ||
  !sameSpans(a.spans, b.spans, false) ||
  compareSpans(text.length, a.spans, b.spans).some(({ outcome }) => outcome === 'mislabelled');

const filters: Record<string, Filter> = {
  'All posts': () => true,
  'With any error': ({ systems }) => systems.some(({ exact }) => !exact),
  'With missed text': having('missed'),
  'With wrongly flagged text': having('wrong'),
  ...(labels.length > 0 && { 'With a wrong label': having('mislabelled') }),
  ...(paired && { 'Where A and B differ': differ }),
};

/** At the same F1, a post with a wrong label or boundary comes before one without. */
const quality = ({ f1, exact }: PagePost['systems'][number]): number => f1 + Number(exact) * 1e-9;

/** Lower comes first, and ties stay in the file's order. */
const orders: Record<string, (post: PagePost) => number> = {
  [paired ? 'Worst for A first' : 'Worst first']: ({ systems }) => quality(systems[0]),
  ...(paired && {
    'Worst for B first': ({ systems }) => quality(systems[1]),
    'A furthest ahead': ({ systems: [a, b] }) => quality(b) - quality(a),
    'B furthest ahead': ({ systems: [a, b] }) => quality(a) - quality(b),
  }),
  'As in the file': () => 0,
};

const optionsOf = (choices: object): HTMLOptionElement[] => Object.keys(choices).map((name) => new Option(name, name));
const search = byId<HTMLInputElement>('search');
const show = fill(byId<HTMLSelectElement>('show'), optionsOf(filters));
const order = fill(byId<HTMLSelectElement>('order'), optionsOf(orders));
const label = fill(byId<HTMLSelectElement>('label'), [
  new Option('Any', ''),
  ...labels.map((name) => new Option(neutralise(name), name)),
]);
(label.parentElement as HTMLElement).hidden = labels.length === 0;
const controls = [search, show, label, order];
const count = byId('count');

let rows: number[] = [];
let first = 0;

/** The tab's history outlasts a reload, and unlike the address it sends no search to a server. */
function remember(): void {
  history.replaceState({ values: controls.map(({ value }) => value), first }, '');
}

function showFrom(index: number): void {
  first = index;
  const page = rows.slice(first, first + PAGE_SIZE);
  const range = [first + 1, first + page.length].map((place) => place.toLocaleString('en')).join('–');
  count.textContent = page.length > 0 ? `${range} of ${counted(rows.length, 'post')}` : 'No posts match.';
  fill(
    byId('list'),
    page.map((row) => renderPost(posts[row])),
  );
  byId<HTMLButtonElement>('previous').disabled = first === 0;
  byId<HTMLButtonElement>('next').disabled = first + PAGE_SIZE >= rows.length;
  remember();
}

function update(from = 0): void {
  const tests = [matching(fold(search.value).trim()), filters[show.value]];
  if (label.value) tests.push((post) => labelsOf(post).includes(label.value));
  const keys = posts.map(orders[order.value]);
  rows = [...posts.keys()].filter((row) => tests.every((passes) => passes(posts[row], row)));
  rows.sort((a, b) => keys[a] - keys[b]);
  showFrom(from < rows.length ? from : 0);
}

function goToList(): void {
  count.focus({ preventScroll: true });
  byId('posts').scrollIntoView();
}

for (const control of controls) control.addEventListener('input', () => update());

for (const [id, step] of Object.entries({ previous: -PAGE_SIZE, next: PAGE_SIZE })) {
  byId(id).addEventListener('click', () => {
    showFrom(first + step);
    goToList();
  });
}

const wordOption = new Option();
const wordNames = new Set<string>();

/** The list of filters holds one word at a time. */
function offerWord(name: string): void {
  wordOption.text = name;
  wordOption.value = name;
  show.append(wordOption);
}

for (const button of Array.from(document.querySelectorAll<HTMLElement>('button.word'))) {
  const name = `“${button.textContent}” ${button.dataset.fault}`;
  const listed = new Set(button.dataset.posts?.split(',').map(Number));
  filters[name] = (_, row) => listed.has(row);
  wordNames.add(name);
  button.addEventListener('click', () => {
    // Back then leads to the list of words.
    history.pushState(null, '');
    offerWord(name);
    show.value = name;
    search.value = '';
    label.value = '';
    update();
    goToList();
  });
}

function restore(): void {
  const kept: { values?: string[]; first?: number } = history.state ?? {};
  for (const [index, value] of (kept.values ?? []).entries()) {
    const control = controls[index];
    if (control === show && wordNames.has(value)) offerWord(value);
    control.value = value;
    // The report may have been written anew since, without that choice.
    if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
  }
  update(kept.first);
}

// A link to a section starts a new entry in the history, which has no state yet.
addEventListener('popstate', () => (history.state ? restore() : remember()));
restore();
