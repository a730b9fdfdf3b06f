// Turns callers' texts into documents, and documents into batches for prediction.
import { quote, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { solidTokens } from '../spans/align.js';
import type { Token } from '../spans/types.js';
import type { TokenizedText, Tokenizer } from '../steps/types.js';

/** A text, or a text with tokens that take the place of the model's own. */
export type Input = string | { text: string; tokens?: Token[] };

export const textOf = (input: Input): string => (typeof input === 'string' ? input : input?.text);

const BATCH_TOKENS = 1024;

export function toDocument(caller: string, input: Input, tokenizer: Tokenizer): TokenizedText {
  const { text, tokens: given } = typeof input === 'object' && input !== null ? input : { text: input };
  checkText(caller, text);
  const tokens = given ?? tokenizer.tokenize(text);
  const source = given ? caller : `${caller}: the tokenizer ${quote(tokenizer.name)}`;
  const solid = solidTokens(source, tokens);
  if (solid.length > 0 && tokens[solid[solid.length - 1]].end > text.length) {
    throw new ToxspanError(`${source}: a token ends outside the text, whose length is ${text.length}`);
  }
  const odd = tokens.findIndex((token) => typeof token.text !== 'string');
  if (odd >= 0)
    throw new ToxspanError(`${source}: the text of token ${odd} must be a string, but is ${quote(tokens[odd].text)}`);
  return { text, tokens };
}

/** The documents of a call to `predict`. Only `size` texts are tokenized at a time, which bounds a long list's memory. */
export function* documentChunks(
  texts: readonly Input[],
  tokenizer: Tokenizer,
  size: number,
): Generator<TokenizedText[]> {
  if (!Array.isArray(texts))
    throw new ToxspanError(
      `predict takes an array of texts, but its argument is ${quote(texts)}; write predict([text])`,
    );
  for (let first = 0; first < texts.length; first += size) {
    yield texts
      .slice(first, first + size)
      .map((input, i) => toDocument(`predict: text ${first + i + 1}`, input, tokenizer));
  }
}

/** The indices of the documents that have tokens, in batches of like length and bounded size. */
export function batchesByLength(documents: readonly TokenizedText[]): number[][] {
  const length = (index: number): number => documents[index].tokens.length;
  const batches: number[][] = [];
  for (const index of [...documents.keys()].filter(length).sort((a, b) => length(a) - length(b))) {
    const last = batches.at(-1);
    if (last && (last.length + 1) * length(index) <= BATCH_TOKENS) last.push(index);
    else batches.push([index]);
  }
  return batches;
}

/** Each document's spans, in order. `predict` is given each batch as indices. */
export async function predictInBatches<Found>(
  documents: readonly TokenizedText[],
  predict: (indices: number[]) => Promise<Found[][]>,
): Promise<Found[][]> {
  const spans = documents.map((): Found[] => []);
  for (const indices of batchesByLength(documents)) {
    (await predict(indices)).forEach((found, i) => {
      spans[indices[i]] = found;
    });
  }
  return spans;
}
