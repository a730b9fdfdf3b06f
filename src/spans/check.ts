// Validates spans at the library's edges.
import { checkList } from '../common/choices.js';
import { quote, ToxspanError } from '../common/errors.js';
import type { Span, TokenSpan } from './types.js';

function describeRange(span: unknown, start: unknown, end: unknown, label: unknown): string {
  if (typeof start !== 'number' || typeof end !== 'number') return quote(span);
  return `[${start}, ${end})${label ? ` ${quote(label)}` : ''}`;
}

/** Reads like `[0, 5) "insult"`. What has no such numbers is shown as it is. */
export const describeSpan = (span: Span): string => describeRange(span, span?.start, span?.end, span?.label);

export const describeTokenSpan = (span: TokenSpan): string =>
  describeRange(span, span?.startToken, span?.endToken, span?.label);

function isRange(start: number, end: number): boolean {
  return Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start <= end;
}

const isScalar = (value: unknown): boolean =>
  value == null || typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';

/** Whether a UTF-16 index falls between the two halves of one character. */
function splitsCharacter(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}

/** With `text`, the spans must also lie inside it, on whole characters. */
export function checkSpans(caller: string, spans: readonly Span[], text?: string): void {
  if (!Array.isArray(spans))
    throw new ToxspanError(`${caller}: spans must be an array of { start, end }, but is ${quote(spans)}`);
  const fail = (span: Span, fault: string): never => {
    throw new ToxspanError(`${caller}: span ${describeSpan(span)} ${fault}`);
  };
  for (const span of spans) {
    if (!isRange(span?.start, span?.end)) fail(span, 'needs whole numbers with 0 <= start <= end');
    const { label, score } = span;
    if (!isScalar(label)) fail(span, 'needs a string as its label');
    if (!isScalar(score) || (typeof score === 'string' && Number.isNaN(Number(score)))) {
      fail(span, `has the score ${quote(score)}, not a probability`);
    }
    if (text === undefined) continue;
    if (span.end > text.length) fail(span, `lies outside the text, whose length is ${text.length}`);
    if (splitsCharacter(text, span.start) || splitsCharacter(text, span.end)) {
      fail(span, 'cuts a character in two; are its offsets code points instead of UTF-16 units?');
    }
  }
}

export function checkTokenSpans(caller: string, spans: readonly TokenSpan[], length: number): void {
  checkList(`${caller}: the token spans`, spans);
  for (const span of spans) {
    const { startToken, endToken, label } = span ?? {};
    if (!isScalar(label)) throw new ToxspanError(`${caller}: a label must be a string, but is ${quote(label)}`);
    if (!isRange(startToken, endToken) || startToken === endToken || endToken > length) {
      throw new ToxspanError(
        `${caller}: token span ${describeTokenSpan(span)} needs 0 <= startToken < endToken <= ${length}`,
      );
    }
  }
}

/** What other tools call a span's label. */
const LABEL_KEY = /^(?:(?:entity|ner|span|extraction)?_?(?:type|group|class|tag|labels?_?|category|kind)|entity|ner)$/i;

/** For where labels count. Refuses a span whose label stands under another name, and so would be lost. */
export function checkLabelKeys(caller: string, spans: readonly (string | { label?: string })[]): void {
  for (const span of spans) {
    if (typeof span !== 'object' || span?.label) continue;
    for (const key in span) {
      if (key === 'start' || key === 'end' || key === 'label' || !LABEL_KEY.test(key)) continue;
      const value: unknown = span[key as never];
      if (value == null || value === '') continue;
      throw new ToxspanError(
        `${caller}: a span has ${key}: ${quote(value)} and no label; rename ${key} to label, or leave it out`,
      );
    }
  }
}

/** `checkSpans`, for where labels count. */
export function checkLabelledSpans(caller: string, spans: readonly Span[], text?: string): void {
  checkSpans(caller, spans, text);
  checkLabelKeys(caller, spans);
}
