// Harmless texts with and without features of African American English. The features are no measure of who wrote a text.
import pairs from './dialect-pairs.json';

/** Well-known words and constructions, such as habitual "be" and a missing copula. Other dialects share several. */
const MARKERS =
  /\b(?:ain'?t|y'?all|finna|tryna|imm?a|ion|bouta|talmbout|bruh|da|dat|dis|dem|dey|wit|yo|sumn|gon|(?:i|you|he|she|we|they) be|(?:you|we|they) (?:a|\w{3,}in'?))(?![\w'])/i;

const hasMarker = (text: string): boolean => MARKERS.test(text.replace(/’|&#8217;/g, "'"));

/**
 * The tweets must be harmless, so those that the raters themselves over-flagged are missing. The pairs are model-written,
 * and each says one harmless thing in two ways. They are the same in the development and test parts.
 */
export function dialectTexts(tweets: readonly string[]) {
  return {
    tweetsWithMarkers: tweets.filter(hasMarker),
    otherTweets: tweets.filter((text) => !hasMarker(text)),
    pairsInDialect: pairs.map(([dialect]) => dialect),
    pairsInStandard: pairs.map(([, standard]) => standard),
  };
}
