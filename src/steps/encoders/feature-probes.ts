// Tells one feature function from another by its answers. Its source would not do: a bundler rewrites that, and a list
// that it closes over is not in it.
import crc32 from 'crc-32';
import { OptionError, quote } from '../../common/errors.js';
import type { TokenizedText } from '../types.js';
import type { FeatureFunction } from './hashed-templates.js';

/** A training text, and a checksum of the features that it had. */
export type Probe = TokenizedText & { sum: number };

const MOST_PROBES = 32;
const MOST_TOKENS = 200;

const namesIn = (features: FeatureFunction, { text, tokens }: TokenizedText): (readonly string[])[] =>
  tokens.map((_, index) => features(tokens, index, text));

/** Nothing, if the function cannot answer: it may look its texts up in a table that lacks this one. */
function checksum(features: FeatureFunction, document: () => TokenizedText): number | undefined {
  try {
    return crc32.str(JSON.stringify(namesIn(features, document()).map((names) => names.toSorted())));
  } catch {
    return undefined;
  }
}

/** Up to half are the first texts to show a kind of feature, such as `suffix=`, and the rest are spread evenly. */
export function chooseProbes(features: FeatureFunction, documents: readonly TokenizedText[]): Probe[] {
  const limit = Math.max(
    MOST_TOKENS,
    documents.reduce((least, { tokens }) => Math.min(least, tokens.length), Number.POSITIVE_INFINITY),
  );
  const short = documents.filter(({ tokens }) => tokens.length <= limit);
  const chosen = new Set<TokenizedText>();
  const kinds = new Set<string>();
  for (const document of short) {
    if (chosen.size === MOST_PROBES / 2) break;
    const known = kinds.size;
    for (const name of namesIn(features, document).flat()) kinds.add(String(name).split(/[=:]/, 1)[0]);
    if (kinds.size > known) chosen.add(document);
  }
  const stride = Math.ceil(short.length / (MOST_PROBES - chosen.size));
  for (let at = 0; at < short.length; at += stride) chosen.add(short[at]);
  return [...chosen].flatMap((document) => {
    // A function that knows its tokens by identity answers otherwise for the saved copy, which then shows nothing.
    const copy = (): TokenizedText => JSON.parse(JSON.stringify(document));
    const sum = checksum(features, copy);
    return sum !== undefined && sum === checksum(features, () => document) ? [{ ...copy(), sum }] : [];
  });
}

export function checkProbes(features: FeatureFunction, probes: readonly Probe[]): void {
  const changed = probes.find((probe) => (checksum(features, () => probe) ?? probe.sum) !== probe.sum);
  if (!changed) return;
  throw new OptionError(
    `hashedFeatures: the model was trained with another feature function; this one gives other features for ${quote(changed.text)}`,
  );
}
