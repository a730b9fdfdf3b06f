// Tells one feature function from another by its answers. Its source would not do: a bundler rewrites that, and a list
// that it closes over is not in it. The texts are made up, so that a saved model holds none of its user's.

import crc32 from 'crc-32';
import { OptionError, quote } from '../../common/errors.js';
import { tokenize } from '../../preprocess/tokenize.js';
import type { TokenizedText } from '../types.js';
import type { FeatureFunction } from './hashed-templates.js';

/** A text, and a checksum of the features that it had. */
export type Probe = TokenizedText & { sum: number };

/** Words of many shapes, lengths and scripts, in sentences of many lengths. */
const TEXTS = [
  'Dr. Ada McNally-Smith flew from New York to London on Monday, 3 March 1999, and she was not amused.',
  "YOU can't be serious!!! What a stupid, ugly idiot... lol :) 🙂",
  'The 2nd quick brown foxes are jumping over a lazy dog (running happily); it walked, he walks.',
  'Pay $1,250.75 or 15% to ACME Inc. by 10:30 via info@example.com, #42 @sam https://example.com/a?b=1',
  'Émile wohnt in der Straße, в Москве, στην Αθήνα, في القاهرة, दिल्ली में, 在北京和東京, 서울.',
  '"Internationalization" of the H2O/CO2 p53 x_y nations\nis for us, with their kindness & government?',
  'i',
];

/** For the tokens' attributes. */
const VALUES = ['NN', 'NNP', 'VBZ', 'DT', 'JJ', 'IN', 'NOUN', 'PROPN', 'VERB', 'B-NP', 'O'];

const namesIn = (features: FeatureFunction, { text, tokens }: TokenizedText): (readonly string[])[] =>
  tokens.map((_, index) => features(tokens, index, text));

/** Nothing, if the function cannot answer: it may look its texts up in a table that lacks this one. */
function checksum(features: FeatureFunction, document: TokenizedText): number | undefined {
  try {
    return crc32.str(JSON.stringify(namesIn(features, document).map((names) => names.toSorted())));
  } catch {
    return undefined;
  }
}

/** The made-up tokens have the attributes that those of `documents` have, by name. */
export function makeProbes(features: FeatureFunction, documents: readonly TokenizedText[]): Probe[] {
  const names = new Set<string>();
  for (const { tokens } of documents) for (const name in tokens[0]?.attributes) names.add(name);
  return TEXTS.flatMap((text) => {
    const tokens = tokenize(text).map((token, t) => {
      const attributes = Object.fromEntries([...names].map((name, i) => [name, VALUES[(t + i) % VALUES.length]]));
      return names.size > 0 ? { ...token, attributes } : token;
    });
    // A function that answers otherwise each time shows nothing.
    const [sum, again] = [0, 1].map(() => checksum(features, structuredClone({ text, tokens })));
    return sum !== undefined && sum === again ? [{ text, tokens, sum }] : [];
  });
}

export function checkProbes(features: FeatureFunction, probes: readonly Probe[]): void {
  const changed = probes.find((probe) => (checksum(features, probe) ?? probe.sum) !== probe.sum);
  if (!changed) return;
  throw new OptionError(
    `hashedFeatures: the model was trained with another feature function; this one gives other features for ${quote(changed.text)}`,
  );
}
