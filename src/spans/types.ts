// The plain data that every part of the library exchanges.

/** A half-open range of UTF-16 indices, so that `text.slice(start, end)` is the span. `score` is a probability. */
export interface Span {
  start: number;
  end: number;
  label?: string;
  score?: number;
}

/** A span or word that always has its probability. */
export interface ScoredSpan extends Span {
  score: number;
  /** On a word: it begins a span of its own, even where the word before is marked and has the same label. */
  opens?: boolean;
  /** On each word, from a model with a gate head: the probability that the text has any span. */
  textScore?: number;
}

/** A half-open range of token indices. */
export interface TokenSpan {
  startToken: number;
  endToken: number;
  label?: string;
  score?: number;
}

/** A word or subword, with its place in the original text. */
export interface Token {
  text: string;
  start: number;
  end: number;
  /** What else is known of it, such as `{ pos: 'NN' }`. A CoNLL file's second column is `column_2`. */
  attributes?: Record<string, string>;
}

/** A text with its gold spans. `tokens`, as from a CoNLL file, are used in place of a model's tokenizer. */
export interface Example {
  text: string;
  spans: Span[];
  tokens?: Token[];
}

/** A range of text; spans and tokens are both ranges. */
export type Range = Pick<Span, 'start' | 'end'>;
