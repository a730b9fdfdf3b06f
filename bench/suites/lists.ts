// The fast detector with a frozen block list of 100,000 entries, against itself with none. Needs `npm run build`.
import { readDataset } from '../../src/datasets/index.js';
import type { ListEntry } from '../../src/detect.js';
import { seededRandom } from '../../src/kernels/random.js';
import { compare, dataFile, skip, Unavailable } from '../harness.js';

const ENTRIES = 100_000;
const built = new URL('../../dist/detect.js', import.meta.url).href;
const title = { peer: 'no list', goal: 0.5 };

const random = seededRandom(1);
const word = (): string =>
  String.fromCharCode(...Array.from({ length: 6 + Math.floor(7 * random()) }, () => 97 + Math.floor(26 * random())));

const EVERY_FORM: (() => string | ListEntry)[] = [
  word,
  () => `you ${word()}`,
  () => ({ text: word(), match: 'prefix' }),
  () => ({ text: word(), match: 'inside', label: 'insult' }),
  () => `${word()}.example.com`,
  () => `@${word()}`,
];
const KINDS: Record<string, (index: number) => string | ListEntry> = {
  words: word,
  'phrases that start with "the"': () => `the ${word()}`,
  'entries of every form': (index) => EVERY_FORM[index % EVERY_FORM.length](),
};

try {
  const { detect }: typeof import('../../src/detect.js') = await import(built).catch(() => {
    throw new Unavailable('needs npm run build');
  });
  const texts = (await readDataset(dataFile('semeval2021/tsd_train.csv'))).map(({ text }) => text);
  const preparing = (block: readonly (string | ListEntry)[]): string => {
    const start = performance.now();
    detect('', { block });
    return `${(performance.now() - start).toFixed(0)} ms`;
  };
  detect('The model opens now.');
  for (const [kind, entry] of Object.entries(KINDS)) {
    const block = Object.freeze(Array.from({ length: ENTRIES }, (_, index) => entry(index)));
    const note = `prepared in ${preparing(block)}, and a quarter of it in ${preparing(block.slice(-ENTRIES / 4))}`;
    const last = block[ENTRIES - 1];
    await compare({
      ...title,
      work: `Detect, ${texts.length} posts, blocking ${ENTRIES} ${kind}`,
      rounds: 5,
      ours: () => texts.filter((text) => detect(text, { block }).length > 0).length,
      theirs: () => texts.filter((text) => detect(text).length > 0).length,
      agree(ours, theirs) {
        const [span] = detect(typeof last === 'string' ? last : last.text, { block });
        if (span?.score !== 1) throw new Error("the list's last entry is not marked");
        if (ours < theirs) throw new Error(`${ours} posts are flagged with the list, but ${theirs} without`);
        return note;
      },
    });
  }
} catch (error) {
  if (!(error instanceof Unavailable)) throw error;
  skip({ ...title, work: 'Detect with a list' }, error.message);
}
