// Scores systems on gold that is held in memory, as a report and a comparison need it.
import { locate, ToxspanError } from '../../common/errors.js';
import type { Rows } from '../../datasets/types.js';
import { decodeProbabilities } from '../../decoding/decode.js';
import { idsOf, idText } from '../../display/ids.js';
import type { EntityMatch } from '../../metrics/matching.js';
import { SpanScorer } from '../../metrics/spans.js';
import type { Predictor } from '../../pipeline/model.js';
import type { ScoredSpan, Span } from '../../spans/types.js';
import { openSystem, type SystemChoice } from '../../storage/open.js';
import { atThresholds, type Curve, CurveScorer, THRESHOLDS } from './threshold.js';
import type { Report, ScoredSystem } from './types.js';

type Gold = Report['gold'];

const MAX_POSTS = 100_000;
const MAX_CHARACTERS = 30_000_000;

const BATCH_POSTS = 32;

/** Stops reading at the limit. */
export async function holdGold(rows: Rows, idColumn?: string): Promise<Gold> {
  const gold: Gold[number][] = [];
  let characters = 0;
  for await (const row of rows as AsyncIterable<Gold[number]>) {
    const { text, spans = [], tokens, place, index } = row;
    const found = idsOf(row, idColumn).map(([name, value]): [string, string] => [name, idText(value)]);
    const ids = found.length > 0 ? found : undefined;
    characters += text.length;
    if (gold.push({ text, spans, tokens, place, index, ids }) > MAX_POSTS || characters > MAX_CHARACTERS) {
      const limit = gold.length > MAX_POSTS ? `${MAX_POSTS} posts` : `${MAX_CHARACTERS} characters`;
      throw new ToxspanError(`${place}: a report or a comparison is limited to ${limit}; take a sample of the file`);
    }
  }
  return gold;
}

export function scoreSystem(name: string, gold: Gold, predicted: Span[][], match?: EntityMatch): ScoredSystem {
  const scorer = new SpanScorer({ match });
  const f1s = gold.map((post, row) => locate(post.place ?? `row ${row}`, () => scorer.add(post, predicted[row])));
  return { name, predicted, f1s, scores: scorer.result() };
}

/** `onProgress` gets the number of posts done. */
function* batches(gold: Gold, onProgress: (posts: number) => void): Generator<Gold> {
  for (let from = 0; from < gold.length; from += BATCH_POSTS) {
    onProgress(from);
    yield gold.slice(from, from + BATCH_POSTS);
  }
}

export async function predictAll(model: Predictor, gold: Gold, onProgress: (posts: number) => void): Promise<Span[][]> {
  const predicted: Span[][] = [];
  for (const posts of batches(gold, onProgress)) predicted.push(...(await model.predict(posts)));
  return predicted;
}

/** What the chosen system scores when each `--threshold` joins its other options. */
export async function curveFromModel(
  choice: SystemChoice,
  gold: Gold,
  onProgress: (posts: number) => void,
): Promise<Curve> {
  const replaced = choice.rule === 'expected-f1';
  // A threshold changes how a system is opened, whatever its value.
  const { sweep, probabilities } = await openSystem({
    ...choice,
    rule: replaced ? undefined : choice.rule,
    threshold: 1,
  });
  const decoded = (words: ScoredSpan[]): Span[][] =>
    atThresholds(words, (threshold) => decodeProbabilities(words, { threshold, gate: choice.gate }));
  const scorer = new CurveScorer();
  for (const posts of batches(gold, onProgress)) {
    const found = sweep ? await sweep(posts, THRESHOLDS) : (await probabilities(posts)).map(decoded);
    for (const [index, post] of posts.entries()) scorer.add(post, found[index]);
  }
  const others = replaced ? 'in place of --rule' : 'beside this system’s other options';
  return { points: scorer.result(), note: `Each point is what --threshold gives ${others}.` };
}
