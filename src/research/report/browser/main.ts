// The report's script: searches, sorts and pages through the posts.
import { compareSpans, type Outcome } from '../compare.js';
import { counted } from '../format.js';
import type { PagePost } from '../types.js';
import { byId, fill } from './dom.js';
import { renderPost } from './post.js';

const PAGE_SIZE = 25;

type Filter = (post: PagePost, row: number) => boolean;

const posts: PagePost[] = JSON.parse(byId('data').textContent ?? '');
const paired = posts[0].systems.length > 1;

const fold = (text: string): string => text.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ');
const searchable: string[] = [];

function matching(query: string): Filter {
  if (/^#\d+$/.test(query)) return (_, row) => row === Number(query.slice(1));
  return ({ text, gold, systems }, row) => {
    if (!query) return true;
    searchable[row] ??= fold(
      [text, ...[gold, ...systems.map(({ spans }) => spans)].flat().map(({ label }) => label)].join('\0'),
    );
    return searchable[row].includes(query);
  };
}

function having(wanted: Outcome): Filter {
  return ({ text, gold, systems }) =>
    systems.some(({ spans }) => compareSpans(text.length, gold, spans).some(({ outcome }) => outcome === wanted));
}

const differ: Filter = ({ text, systems: [a, b] }) =>
  a.exact !== b.exact ||
  compareSpans(text.length, a.spans, b.spans).some(({ outcome }) => outcome === 'missed' || outcome === 'wrong');

const filters: Record<string, Filter> = {
  'All posts': () => true,
  'With any error': ({ systems }) => systems.some(({ exact }) => !exact),
  'With missed text': having('missed'),
  'With wrongly flagged text': having('wrong'),
  ...(paired && { 'Where A and B differ': differ }),
};

/** At the same F1, a post with a wrong label or boundary comes before one without. */
const quality = ({ f1, exact }: PagePost['systems'][number]): number => f1 + Number(exact);

/** Lower comes first, and ties stay in the file's order. */
const orders: Record<string, (post: PagePost) => number> = {
  [paired ? 'Worst for A first' : 'Worst first']: ({ systems }) => quality(systems[0]),
  ...(paired && {
    'Worst for B first': ({ systems }) => quality(systems[1]),
    'A furthest ahead': ({ systems: [a, b] }) => b.f1 - a.f1,
    'B furthest ahead': ({ systems: [a, b] }) => a.f1 - b.f1,
  }),
  'As in the file': () => 0,
};

const optionsOf = (choices: object): HTMLOptionElement[] => Object.keys(choices).map((name) => new Option(name, name));
const search = byId<HTMLInputElement>('search');
const show = fill(byId<HTMLSelectElement>('show'), optionsOf(filters));
const order = fill(byId<HTMLSelectElement>('order'), optionsOf(orders));
const count = byId('count');

let rows: number[] = [];
let first = 0;

function showFrom(index: number): void {
  first = index;
  const page = rows.slice(first, first + PAGE_SIZE);
  const range = [first + 1, first + page.length].map((place) => place.toLocaleString('en')).join('–');
  count.textContent = page.length > 0 ? `${range} of ${counted(rows.length, 'post')}` : 'No posts match.';
  fill(
    byId('list'),
    page.map((row) => renderPost(posts[row], row)),
  );
  byId<HTMLButtonElement>('previous').disabled = first === 0;
  byId<HTMLButtonElement>('next').disabled = first + PAGE_SIZE >= rows.length;
}

function update(): void {
  const tests = [matching(fold(search.value).trim()), filters[show.value]];
  const keys = posts.map(orders[order.value]);
  rows = [...posts.keys()].filter((row) => tests.every((passes) => passes(posts[row], row)));
  rows.sort((a, b) => keys[a] - keys[b]);
  showFrom(0);
}

function goToList(): void {
  count.focus({ preventScroll: true });
  byId('posts').scrollIntoView();
}

for (const control of [search, show, order]) control.addEventListener('input', update);

for (const [id, step] of Object.entries({ previous: -PAGE_SIZE, next: PAGE_SIZE })) {
  byId(id).addEventListener('click', () => {
    showFrom(first + step);
    goToList();
  });
}

const wordOption = new Option('', 'word');
for (const button of Array.from(document.querySelectorAll<HTMLElement>('button.word'))) {
  button.addEventListener('click', () => {
    const listed = new Set(button.dataset.posts?.split(',').map(Number));
    filters.word = (_, row) => listed.has(row);
    wordOption.text = `“${button.textContent}” ${button.dataset.fault}`;
    show.append(wordOption);
    show.value = wordOption.value;
    search.value = '';
    update();
    goToList();
  });
}

update();
