// Entity F1 on 100,000 sentences of 5 to 35 tokens, against seqeval in both its modes.
import { seededRandom } from '../../src/kernels/random.js';
import { scoreTags } from '../../src/metrics/index.js';
import { schemeTags } from '../../src/tagging/index.js';
import { assertClose, compare } from '../harness.js';

const LABELS = ['PER', 'LOC', 'ORG', 'MISC'];
const TAGS = schemeTags('BIO', LABELS);
const random = seededRandom(1);
const below = (limit: number): number => Math.floor(random() * limit);

/** About one token in five is in an entity. */
function sentence(): string[] {
  const length = 5 + below(31);
  const tags: string[] = [];
  while (tags.length < length) {
    const label = LABELS[below(LABELS.length)];
    tags.push(...(random() < 0.11 ? [`B-${label}`, ...Array(below(3)).fill(`I-${label}`)] : ['O']));
  }
  return tags.slice(0, length);
}

const sentences = Array.from({ length: 100_000 }, sentence);
const guesses = sentences.map((tags) => tags.map((tag) => (random() < 0.05 ? TAGS[below(TAGS.length)] : tag)));
// Both sides score strings that came out of a JSON parser.
const [gold, predicted]: string[][][] = JSON.parse(JSON.stringify([sentences, guesses]));

for (const strict of [false, true]) {
  await compare({
    work: `Entity F1, 100,000 sentences, ${strict ? 'strict' : 'default'} mode`,
    peer: 'seqeval',
    goal: 20,
    rounds: 3,
    ours: () => scoreTags(gold, predicted, { scheme: 'BIO', strict }).micro.f1,
    theirs: { python: 'entity_f1.micro_f1', input: { gold, predicted, strict } },
    agree: (ours, theirs: number) => assertClose(ours, theirs, 1e-12),
  });
}
