// Names the features that hashed-templates.ts hashes, for people to read.
import type { TokenizedText } from '../types.js';
import { type FeatureSet, LONGEST_GRAM, SHORTEST_GRAM, shapeOf } from './hashed-templates.js';

const EDGE = '(edge)';

function gramsOf(word: string): string[] {
  const padded = `<${word}>`;
  const grams: string[] = [];
  for (let first = 0; first < padded.length; first++) {
    for (let length = SHORTEST_GRAM; length <= LONGEST_GRAM && first + length <= padded.length; length++)
      grams.push(`letters=${padded.slice(first, first + length)}`);
  }
  return grams;
}

/** Each token's features, in the order of `hashFeatures`. */
export function nameFeatures(
  { text, tokens }: TokenizedText,
  { standard, features, templates }: FeatureSet,
): string[][] {
  const words = tokens.map((token) => token.text.toLowerCase());
  const shapes = tokens.map((token) => shapeOf(token.text));
  const values = templates.valuesOf(tokens);
  const least = 2 ** (31 - Math.clz32(tokens.length));
  return tokens.map((_, t) => [
    ...(standard
      ? [
          'bias',
          ...[-2, -1, 0, 1, 2].map((offset) => `text[${offset}]=${words[t + offset] ?? EDGE}`),
          ...[-1, 0, 1].map((offset) => `shape[${offset}]=${shapes[t + offset] ?? EDGE}`),
          `length=${least}-${2 * least - 1}`,
          ...gramsOf(words[t]),
        ]
      : []),
    ...(features?.(tokens, t, text) ?? []),
    ...templates.list.map(
      ({ name, parts }) =>
        `${name}=${parts.map(({ source, offset }) => values.get(source)?.[t + offset] ?? EDGE).join('|')}`,
    ),
  ]);
}
