// Reads the rows that detect and queue mark, so that the output holds what they had.
import { OptionError } from '../common/errors.js';
import { withoutGz } from '../common/gzip.js';
import type { DatasetRow } from '../datasets/types.js';
import { detectorsFlag } from '../moderation/tuning/label-column.js';
import { readOptions, type TableFlags } from './options.js';
import { lossRefuser, nameWithin, readsTwice } from './overwriting.js';
import type { Numbered, Skipper } from './skipping.js';

/** A table does not keep the scores by which an earlier run's spans are told from people's corrections. */
const hasEarlierSpans = (row: DatasetRow): boolean =>
  detectorsFlag(row) !== undefined &&
  (typeof row.fields?.attributes === 'string' || (row.spans ?? []).every(({ score }) => score !== undefined));

/** A table's header must name the fields that only later records have, so a file is looked through first. */
async function fieldsIn(input: string, flags: TableFlags): Promise<Record<string, undefined>> {
  const fields = new Map<string, undefined>();
  if (!readsTwice(input) || /\.[ct]sv$/i.test(withoutGz(input))) return {};
  const { readRows } = await import('./source.js');
  // The second reading reports what is wrong.
  const quietly = { onWarning() {}, onBadRow() {}, requireSpans: false };
  for await (const row of readRows(input, { ...readOptions(flags), ...quietly })) {
    for (const name of Object.keys(row.fields ?? {})) fields.set(name, undefined);
    if (row.goldSpans || (row.spans && !hasEarlierSpans(row))) fields.set('goldSpans', undefined);
  }
  return Object.fromEntries(fields);
}

/** A row's own spans become its `goldSpans`. */
export async function* rowsToMark(
  input: string,
  skipper: Skipper,
  flags: TableFlags & { format: string; output?: string },
  label?: string,
): AsyncGenerator<Numbered> {
  const { format, output } = flags;
  if (nameWithin(input, output)) throw new OptionError(`--output would overwrite ${output}, which is an input`);
  const onLoss = lossRefuser(input, output);
  const options = { ...readOptions(flags), ...(onLoss && { onLoss, onWarning: onLoss }), requireSpans: false };
  let columns = format === 'csv' ? await fieldsIn(input, flags) : undefined;
  for await (const row of skipper.read(input, options, label)) {
    const spans = hasEarlierSpans(row) ? undefined : row.spans;
    if (row.goldSpans && spans?.length) onLoss?.(`the spans at ${row.place}, which has goldSpans too`);
    yield Object.assign(
      row,
      { spans: undefined, goldSpans: row.goldSpans ?? spans },
      columns && { fields: { ...columns, ...row.fields } },
    );
    columns = undefined;
  }
}
