// Pairs a file of predictions with its gold rows, and refuses one that belongs to other rows.

import { locate, OptionError, quote, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { isObject } from '../common/records.js';
import type { Span } from '../spans/types.js';
import { checkRows, placeOf } from './arguments.js';
import { readSpans, resolveRow } from './offsets.js';
import { unplacedIn } from './quotations.js';
import { rawRows, readContext, sourceName } from './read.js';
import { linesOfTokens, realign } from './tokens.js';
import type { DatasetRow, DatasetSource, RawRow, ReadContext, ReadOptions, Rows } from './types.js';

/** @inline */
type PredictionOptions = Omit<ReadOptions, 'onBadRow'> & {
  /** The indices of the bad rows that were left out of the gold. It may grow as the gold is read. */
  skippedRows?: ReadonlySet<number>;
};

/** Whether a prediction has the gold's text, or tokens that spell it. */
const isFor = (gold: DatasetRow, raw: RawRow): boolean =>
  raw.text === gold.text ||
  (raw.tokens !== undefined &&
    realign(gold.text, resolveRow({ ...raw, spans: undefined }).tokens ?? [], []) !== undefined);

function spansFor(gold: DatasetRow, index: number, raw: RawRow, context: ReadContext): Span[] {
  const onUnplaced = unplacedIn(context, raw.place);
  if (raw.text === undefined || raw.text === gold.text) return readSpans(gold.text, raw.spans, raw.unit, onUnplaced);
  const { text, tokens, spans = [] } = resolveRow(raw, onUnplaced);
  const moved = tokens && realign(gold.text, tokens, spans);
  if (moved) return moved;
  let same = 0;
  while (text[same] === gold.text[same]) same++;
  const [ours, theirs] = [text, gold.text].map((whole) => quote(same > 30 ? `…${whole.slice(same - 20)}` : whole));
  throw new ToxspanError(`the text is ${ours}, but at ${placeOf(gold, `gold row ${index}`)} it is ${theirs}`);
}

/**
 * Each gold row with its predicted spans, from submission lines, JSON Lines, CSV or CoNLL. Submission lines may come in
 * any order; memory is constant when they are in order.
 */
export async function* pairPredictions(
  source: DatasetSource,
  gold: Rows,
  options: PredictionOptions = {},
): AsyncGenerator<{ row: DatasetRow; spans: Span[] }> {
  if (!isObject(options as unknown))
    throw new OptionError(`pairPredictions: options must be an object, but are ${quote(options)}`);
  const { skippedRows = new Set(), ...reading } = options;
  if (!(skippedRows instanceof Set)) throw new OptionError('pairPredictions: skippedRows must be a Set of indices');
  const context = readContext('pairPredictions', reading, { text: false, spans: true });
  const predictions = rawRows(source, context);
  const waiting = new Map<number, RawRow>();
  let read = 0;
  let index = 0;
  // The row that a prediction without an index is for.
  let next = 0;
  const readOne = async (wanted?: DatasetRow): Promise<boolean> => {
    context.seen.gold = wanted?.tokens && linesOfTokens.get(wanted.tokens);
    const { value, done } = await predictions.next();
    if (done) return false;
    // The predictions may leave the bad rows out too, which only their texts can show.
    if (wanted && next < index && locate(value.place, () => isFor(wanted, value))) next = index;
    const row = value.index ?? next;
    next++;
    read++;
    if (skippedRows.has(row)) return true;
    if (row < index || waiting.has(row)) throw new ToxspanError(`${value.place}: row ${row} is predicted twice`);
    waiting.set(row, value);
    return true;
  };
  const passSkipped = (): void => {
    while (skippedRows.has(index)) waiting.delete(index++);
  };
  try {
    for await (const row of checkRows('pairPredictions', gold)) {
      passSkipped();
      checkText(`gold row ${index}`, row?.text);
      while (!waiting.has(index) && (await readOne(row)));
      const raw = waiting.get(index);
      if (!raw) {
        throw new ToxspanError(
          `${sourceName(source)}: none of its ${read} predictions is for gold row ${index}${typeof row.place === 'string' ? ` (${row.place})` : ''}; rows count from 0${skippedRows.size > 0 ? ', the skipped ones too' : ''}`,
        );
      }
      waiting.delete(index);
      yield { row, spans: locate(raw.place, () => spansFor(row, index, raw, context)) };
      index++;
    }
    passSkipped();
    while (waiting.size === 0 && (await readOne()));
    for (const [row, { place }] of waiting) {
      throw new ToxspanError(`${place}: this predicts row ${row}, but the gold has ${index} rows, which count from 0`);
    }
  } finally {
    await predictions.return(undefined);
  }
}

/** The spans predicted for each gold row, ready for `scoreSpans`. */
export async function readPredictions(
  source: DatasetSource,
  gold: Rows,
  options: PredictionOptions = {},
): Promise<Span[][]> {
  const spans: Span[][] = [];
  for await (const pair of pairPredictions(source, gold, options)) spans.push(pair.spans);
  return spans;
}
