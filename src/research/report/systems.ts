// Scores systems on gold that is held in memory, as a report and a comparison need it.
import { locate, ToxspanError } from '../../common/errors.js';
import type { Rows } from '../../datasets/types.js';
import { decodeProbabilities } from '../../decoding/decode.js';
import type { EntityMatch } from '../../metrics/matching.js';
import { SpanScorer } from '../../metrics/spans.js';
import type { Predictor } from '../../pipeline/model.js';
import type { Span } from '../../spans/types.js';
import { type Curve, CurveScorer } from './threshold.js';
import type { Report, ScoredSystem } from './types.js';

type Gold = Report['gold'];

const MAX_POSTS = 100_000;
const MAX_CHARACTERS = 30_000_000;

const BATCH_POSTS = 32;

/** Stops reading at the limit. */
export async function holdGold(rows: Rows): Promise<Gold> {
  const gold: Gold[number][] = [];
  let characters = 0;
  for await (const { text, spans = [], tokens, place, index } of rows as AsyncIterable<Gold[number]>) {
    characters += text.length;
    if (gold.push({ text, spans, tokens, place, index }) > MAX_POSTS || characters > MAX_CHARACTERS) {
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

export async function curveFromModel(
  model: Predictor,
  gold: Gold,
  onProgress: (posts: number) => void,
): Promise<Curve> {
  const scorer = new CurveScorer();
  for (const posts of batches(gold, onProgress)) {
    for (const [index, words] of (await model.probabilities(posts)).entries()) {
      scorer.add(posts[index], words, (threshold) => decodeProbabilities(words, { threshold }));
    }
  }
  return {
    points: scorer.result(),
    note: 'Marks each word whose probability reaches the threshold, by no other rule.',
  };
}
