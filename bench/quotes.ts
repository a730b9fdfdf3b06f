// The share of changed quotations that land on their own place, and of invented ones that land anywhere, beside LangExtract.
// Run: npx tsx bench/quotes.ts dev|test
import { alignQuotes, type Example, type Span, spansFromCodePoints } from '../src/index.js';
import { seededRandom } from '../src/kernels/random.js';
import { readDataset, streamDataset } from '../src/node.js';
import { dataFile } from './harness.js';
import { startPython, Unavailable } from './python.js';

const split = process.argv[2];
if (split !== 'dev' && split !== 'test') throw new Error('give dev or test');
const random = seededRandom(1);
const below = (limit: number): number => Math.floor(random() * limit);
const wordsOf = (text: string, { start, end }: Span): string => text.slice(start, end);
const isChinese = (words: string): boolean => /\p{sc=Han}/u.test(words);

/** Changes a letter that is at neither end, in five letters or more, or four Chinese ones. */
const typo = (change: (letter: string) => string) => (words: string) => {
  const letters = [...words];
  const inner = [...letters.keys()].slice(1, -1).filter((at) => /\p{L}/u.test(letters[at]));
  if (words.replace(/\P{L}/gu, '').length < (isChinese(words) ? 4 : 5)) return words;
  const at = inner[below(inner.length)];
  return letters.with(at, change(letters[at])).join('');
};
const wide = (mark: string): string => String.fromCharCode(mark.charCodeAt(0) + 0xfee0);

/** Each applies to all the quotations of a text. */
const CHANGES: Record<string, (words: string) => string> = {
  None: (words) => words,
  Case: (words) => (words === words.toLowerCase() ? words.toUpperCase() : words.toLowerCase()),
  'White space': (words) =>
    isChinese(words) ? [...words].join(' ') : words.replace(/ (?=\P{L})|(?<=\P{L}) /gu, '').replaceAll(' ', '\n '),
  'Curly quotation marks': (words) => `“${words.replaceAll("'", '’').replaceAll('-', '–')}”`,
  'Unicode form': (words) => words.normalize('NFD').replace(/[!-~]/g, wide),
  'Dropped letter': typo(() => ''),
  'Wrong letter': typo((letter) => (isChinese(letter) ? '錯' : /x/i.test(letter) ? 'z' : 'x')),
};

/** COLD has no entities, so runs of two or three words stand in for them. */
async function chinesePhrases(): Promise<Example[]> {
  const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });
  const examples: Example[] = [];
  for await (const { text } of streamDataset(dataFile(`cold/${split}.csv`), { requireSpans: false })) {
    const words = [...segmenter.segment(text)];
    const spans: Span[] = [];
    for (let at = below(8); at + 3 <= words.length; at += 3 + below(20)) {
      const run = words.slice(at, at + 2 + below(2));
      const start = run[0].index;
      if (run.every(({ isWordLike }) => isWordLike)) {
        spans.push({ start, end: start + run.map(({ segment }) => segment).join('').length });
      }
    }
    if (spans.length > 0 && examples.push({ text, spans }) === 500) break;
  }
  return examples;
}

type Case = { text: string; quotes: string[] };
type Places = (Span | undefined)[][];

const langExtract = (unicode: boolean) => async (cases: Case[]) => {
  const peer = await startPython({ python: 'quotes.align', input: { cases, unicode } });
  peer.stop?.();
  return (peer.answer as ([number, number] | null)[][]).map((places, index) =>
    places.map((place) =>
      place ? spansFromCodePoints(cases[index].text, [{ start: place[0], end: place[1] }])[0] : undefined,
    ),
  );
};

const SYSTEMS: Record<string, (cases: Case[]) => Promise<Places>> = {
  toxspan: async (cases) =>
    cases.map(({ text, quotes }) => {
      const { spans } = alignQuotes(text, quotes);
      return quotes.map((_, index) => spans.find(({ quote }) => quote === index));
    }),
  LangExtract: langExtract(false),
  'LangExtract, Unicode tokenizer': langExtract(true),
};

async function compare(name: string, examples: Example[]): Promise<void> {
  const changed = Object.entries(CHANGES).flatMap(([row, change]) =>
    examples.map(({ text, spans }) => ({ row, text, spans, quotes: spans.map((span) => change(wordsOf(text, span))) })),
  );
  const invented = examples.map(({ text }, index) => {
    const other = examples[(index + 7) % examples.length];
    const quotes = other.spans.map((span) => wordsOf(other.text, span));
    return {
      row: 'Invented',
      text,
      spans: [],
      quotes: quotes.filter((q) => !text.toLowerCase().includes(q.toLowerCase())),
    };
  });
  const cases = [...changed, ...invented];
  const table: Record<string, Record<string, string | number>> = {};
  for (const [system, align] of Object.entries(SYSTEMS)) {
    const found = await align(cases).catch((error) => {
      if (!(error instanceof Unavailable)) throw error;
      console.error(`${system} did not run: ${error.message}`);
    });
    if (!found) continue;
    const hits: Record<string, boolean[]> = {};
    for (const [index, { row, text, spans, quotes }] of cases.entries()) {
      for (const [at, place] of found[index].entries()) {
        const gold: Span | undefined = spans[at];
        // A quotation that the change left alone is counted under None.
        if (gold && row !== 'None' && quotes[at] === wordsOf(text, gold)) continue;
        const hit = gold ? place?.start === gold.start && place.end === gold.end : place !== undefined;
        for (const key of gold ? ['All', row] : [row]) {
          hits[key] ??= [];
          hits[key].push(hit);
        }
      }
    }
    for (const [row, list] of Object.entries(hits)) {
      const share = `${((100 * list.filter(Boolean).length) / list.length).toFixed(1)}%`;
      table[row] = { ...table[row], Quotations: list.length, [system]: share };
    }
  }
  console.log(name);
  console.table(table);
}

const wnut = await readDataset(dataFile(`wnut17/emerging.${split === 'dev' ? 'dev.conll' : 'test.annotated'}`));
await compare(
  'WNUT-17 entities',
  wnut.filter(({ spans }) => spans.length > 0),
);
await compare('Phrases of COLD', await chinesePhrases());
