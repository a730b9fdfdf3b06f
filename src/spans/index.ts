export { intersectSpans, mergeSpans, trimSpans, unionSpans } from './algebra.js';
export { type Alignment, spansToTokenSpans, tokenSpansToSpans } from './align.js';
export { offsetsToSpans, spansFromCodePoints, spansToCodePoints, spansToOffsets } from './code-points.js';
export { type Aligned, type AlignOptions, alignQuotes } from './quotes/quotes.js';
export { alignTagged } from './quotes/tagged.js';
export type { Example, ScoredSpan, Span, Token, TokenSpan } from './types.js';
