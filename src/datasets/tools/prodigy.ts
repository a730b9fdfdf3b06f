// What Prodigy's db-out writes: a record an answer.
import { quote, ToxspanError } from '../../common/errors.js';
import type { Span } from '../../spans/types.js';
import { readQuoted } from './quoted.js';
import { type Fields, findKey, objects, type ToolReader, takeText, without } from './task.js';

const SKIPPED = new Map<unknown, string | undefined>([
  ['accept', undefined],
  ['reject', 'rejected'],
  ['ignore', 'ignored'],
  [undefined, 'not labelled yet'],
]);

const answerOf = ({ answer }: Fields): unknown => (typeof answer === 'string' ? answer.trim().toLowerCase() : answer);

/** A script may have dropped the hashes, and then the answer must be one of the three. */
export const isProdigy = (record: Fields): boolean =>
  '_input_hash' in record || '_task_hash' in record || (record.answer !== undefined && SKIPPED.has(answerOf(record)));

/** Why a record that is otherwise ours is no label: a person has turned it down. */
export const refusalOf = (record: Fields): string | undefined =>
  record.answer === undefined ? undefined : SKIPPED.get(answerOf(record));

export const readProdigy: ToolReader = (record, context) => {
  if (!isProdigy(record)) return undefined;
  if (!SKIPPED.has(answerOf(record))) {
    throw new ToxspanError(`the answer must be accept, reject or ignore, but is ${quote(record.answer)}`);
  }
  const key = findKey(record, context.spansColumn ?? 'spans') ?? context.spansColumn ?? 'spans';
  const { text, fields } = takeText(without(record, key, 'tokens'), context);
  const spans = (): Span[] => {
    if (record._is_binary) context.count('the answer is a yes to one suggestion, so other spans may be missing');
    // Merged answers carry each span's own.
    const accepted = objects(key, record[key]).filter((span) => (answerOf(span) ?? 'accept') === 'accept');
    return readQuoted(text, accepted, context);
  };
  // A word piece's text is not what stands at its offsets, and spaCy's tokens include runs of spaces.
  const written = objects('tokens', record.tokens).map(({ start, end }) => ({ start, end }));
  const tokens = readQuoted(text, written, context)
    .map(({ start, end }) => ({ text: text.slice(start, end), start, end }))
    .filter((token) => token.text.trim());
  return {
    id: record._input_hash,
    text,
    tokens: tokens.length > 0 ? tokens : undefined,
    unit: 'utf16',
    fields,
    annotations: [{ by: [record._annotator_id, record._session_id], skip: SKIPPED.get(answerOf(record)), spans }],
  };
};
