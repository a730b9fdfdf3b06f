// The raters' own spans behind SemEval's labels, for 16,100 posts. Test posts never leave this file.

import { join } from 'node:path';
import crc32 from 'crc-32';
import { checkPath, noOptions } from '../../common/choices.js';
import { softSpans } from '../../decoding/soft-spans.js';
import { tokenize } from '../../preprocess/tokenize.js';
import { aligner } from '../../spans/align.js';
import { offsetsToSpans, spansFromCodePoints, spansToOffsets } from '../../spans/code-points.js';
import type { Example, ScoredSpan, Span } from '../../spans/types.js';
import { readTable } from '../table.js';
import { quoting } from './quoting.js';

/** Each rater's spans, typed where the file says. A rater who marked nothing has an empty list. */
export interface RatedPost {
  text: string;
  raters: Span[][];
}

/** The result of `readRatings`. */
export interface Ratings {
  /** Every rated post but those of trial and test. A span's `score` is the share of all raters who marked it. */
  train: Example[];
  /** The trial posts in their own order, with what more than half of all raters marked. */
  strictTrial: Example[];
}

const TYPES = Object.entries({
  Insult: 'insult',
  'Profane/Obscene': 'profanity',
  Threat: 'threat',
  'Identity based Attack': 'identity attack',
  'Other Toxicity': 'other',
});

/** The same for a post and its near copies. */
export const postKey = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** The same for a text and its near copies. */
export const hashOf = (text: string): number => crc32.str(postKey(text)) >>> 0;

export async function semevalTexts(folder: string, split: 'train' | 'trial' | 'test'): Promise<string[]> {
  return (await readTable(join(folder, 'semeval2021', `tsd_${split}.csv`), ['text'])).flat();
}

async function readAllPosts(folder: string): Promise<RatedPost[]> {
  const table = (name: string, columns: string[]): Promise<string[][]> =>
    readTable(join(folder, 'toxic-spans-ratings', name), columns);
  const posts = new Map<string, RatedPost>();
  for (const [text, id] of await table('comments.csv', ['comment_text', 'comment_id'])) {
    if (id) posts.set(id, { text, raters: [] });
  }
  const ratings = new Map<string, { text: string; spans: Span[] }>();
  for (const [id, comment] of await table('annotations.csv', ['annotation', 'comment_id'])) {
    const post = posts.get(comment);
    const spans: Span[] = [];
    post?.raters.push(spans);
    if (post) ratings.set(id, { text: post.text, spans });
  }
  for (const [id, type, start, end] of await table('spans.csv', ['annotation', 'type', 'start', 'end'])) {
    const rating = ratings.get(id);
    if (!rating) continue;
    // A few types are cut off or empty, and a few spans run past their text.
    const label = type ? TYPES.find(([name]) => name.startsWith(type))?.[1] : undefined;
    const span = { start: Number(start), end: Math.min(Number(end), [...rating.text].length), ...(label && { label }) };
    if (span.start < span.end) rating.spans.push(...spansFromCodePoints(rating.text, [span]));
  }
  return [...posts.values()].filter(({ raters }) => raters.length > 0);
}

/** The posts that may be trained on, and those of trial. A text that was rated twice has all its raters. */
export async function readRatedPosts(folder: string): Promise<{ train: RatedPost[]; trial: RatedPost[] }> {
  const [trial, test] = await Promise.all([semevalTexts(folder, 'trial'), semevalTexts(folder, 'test')]);
  const raters = new Map<string, Span[][]>();
  for (const post of await readAllPosts(folder))
    raters.set(post.text, [...(raters.get(post.text) ?? []), ...post.raters]);
  const heldOut = new Set([...trial, ...test].map(postKey));
  const rated = (text: string): RatedPost => ({ text, raters: raters.get(text) ?? [] });
  return {
    train: [...raters.keys()].filter((text) => !heldOut.has(postKey(text))).map(rated),
    trial: trial.map(rated),
  };
}

const DEV_POSTS = 1000;

/** The posts outside trial and test. `dev` is 1,000 of those that are in none of SemEval's splits. */
export async function splitRatedPosts(folder: string): Promise<{ train: RatedPost[]; dev: RatedPost[] }> {
  const { train } = await readRatedPosts(folder);
  const published = new Set((await semevalTexts(folder, 'train')).map(postKey));
  const free = new Map(train.map((post) => [postKey(post.text), post]));
  const dev = [...free]
    .filter(([key]) => !published.has(key))
    .map(([key, post]) => ({ post, rank: hashOf(key) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, DEV_POSTS)
    .map(({ post }) => post);
  const setAside = new Set(dev.map(({ text }) => postKey(text)));
  return { train: train.filter(({ text }) => !setAside.has(postKey(text))), dev };
}

/** Each word with the share of raters who marked any of it. */
export function raterShares({ text, raters }: RatedPost): ScoredSpan[] {
  const tokens = tokenize(text);
  const find = aligner('raterShares', tokens);
  const counts = tokens.map(() => 0);
  for (const spans of raters) {
    const marked = tokens.map(() => 0);
    for (const { startToken, endToken } of spans.flatMap((span) => find(span) ?? []))
      marked.fill(1, startToken, endToken);
    for (const [i, mark] of marked.entries()) counts[i] += mark;
  }
  return tokens.map(({ start, end }, i) => ({ start, end, score: counts[i] / raters.length }));
}

export function strictExample({ text, raters }: RatedPost): Example {
  const counts = new Map<number, number>();
  for (const offset of raters.flatMap((spans) => spansToOffsets(text, spans)))
    counts.set(offset, (counts.get(offset) ?? 0) + 1);
  const agreed = [...counts].filter(([, count]) => 2 * count > raters.length).map(([offset]) => offset);
  return { text, spans: offsetsToSpans(text, agreed) };
}

/**
 * Reads the ratings, for training with `softTargets`. Trial and test posts are dropped from `train`, and so are texts
 * that differ from one only in letter case, spaces or punctuation, or that quote half of one.
 *
 * @param folder holds `toxic-spans-ratings` and `semeval2021`, as `fetchData` leaves them
 */
export async function readRatings(folder: string): Promise<Ratings> {
  noOptions('readRatings', arguments[1]);
  checkPath('readRatings: the folder', folder);
  const { train, trial } = await readRatedPosts(folder);
  const quotes = quoting([...trial.map(({ text }) => text), ...(await semevalTexts(folder, 'test'))]);
  return {
    train: train
      .filter(({ text }) => !quotes(text))
      .map((post) => ({ text: post.text, spans: softSpans(raterShares(post)) })),
    strictTrial: trial.map(strictExample),
  };
}
