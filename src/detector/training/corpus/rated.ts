// SemEval's posts with each rater's spans, as corpus texts.
import { mean } from '../../../common/mean.js';
import type { Parts } from '../../../datasets/public/civil.js';
import { type RatedPost, raterShares, splitRatedPosts } from '../../../datasets/public/ratings.js';
import type { Lexicon } from './lexicon.js';
import { CIVIL, type SourceText } from './types.js';

const shareWho = ({ raters }: RatedPost, label?: string): number =>
  mean(raters.map((spans) => Number(spans.some((span) => !label || span.label === label))));

/** At least half of an earlier panel found each post toxic, so toxicity starts there, and rises with those who marked. */
export function ratedText(post: RatedPost): SourceText {
  return {
    text: post.text,
    attributes: {
      toxicity: 0.5 + 0.5 * shareWho(post),
      insult: shareWho(post, 'insult'),
      profanity: shareWho(post, 'profanity'),
      threat: shareWho(post, 'threat'),
      identityAttack: shareWho(post, 'identity attack'),
    },
    shares: raterShares(post).filter(({ score }) => score > 0),
    typed: post.raters.flat(),
    toxicPost: true,
    positive: true,
  };
}

/**
 * The sentences that no rater touched, of a post in which most raters found the toxic words. Without them, every news
 * comment in the corpus would be toxic.
 */
export function unmarkedRest(post: RatedPost, { isRude }: Lexicon): SourceText[] {
  const marks = post.raters.flat();
  const text = Array.from(post.text.matchAll(/\S.*?(?:[.!?]+["')]?(?=\s)|$)/gm))
    .filter(({ 0: sentence, index }) => !marks.some(({ start, end }) => start < index + sentence.length && end > index))
    .map(([sentence]) => sentence)
    .join(' ');
  if (shareWho(post) <= 0.5 || text.split(/\s+/).length < 3 || isRude(text)) return [];
  return [{ text, origin: post.text, ...CIVIL, attributes: { ...CIVIL.attributes, toxicity: 0.15, insult: 0.1 } }];
}

/** SemEval's trial and test posts are not here: they are scored on their spans. */
export async function readRated(folder: string, lexicon: Lexicon): Promise<Parts<SourceText>> {
  const { train, dev } = await splitRatedPosts(folder);
  const texts = (posts: RatedPost[]): SourceText[] =>
    posts.flatMap((post) => [ratedText(post), ...unmarkedRest(post, lexicon)]);
  return { train: texts(train), dev: texts(dev), test: [] };
}
