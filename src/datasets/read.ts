// Reads a file, a folder or a stream of any format into rows.

import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { OptionError, quote, ToxspanError } from '../common/errors.js';
import { unpack } from '../common/gzip.js';
import { parseOptions } from '../common/schema.js';
import type { Example } from '../spans/types.js';
import { attemptWith } from './attempt.js';
import { addAttributes, wantedAttributes } from './attributes.js';
import { findFormat, refuseBinary } from './format.js';
import { annotationsOf, bratFiles, readBrat } from './formats/brat.js';
import { readConll } from './formats/conll/read.js';
import { readConllu } from './formats/conllu.js';
import { readCsv } from './formats/csv/read.js';
import { readJsonl } from './formats/jsonl.js';
import { readSubmission, readTextLines } from './formats/lines.js';
import { Input } from './input.js';
import { resolveRow } from './offsets.js';
import { unplacedIn } from './quotations.js';
import { admitsOwn } from './tools/annotators.js';
import { INFO_FILE } from './tools/hugging-face.js';
import { finishTools } from './tools/read.js';
import {
  type DatasetRow,
  type DatasetSource,
  OFFSET_UNITS,
  type RawRow,
  READ_FORMATS,
  type ReadContext,
  type ReadOptions,
  type Rewriting,
} from './types.js';

const READERS = {
  csv: readCsv,
  jsonl: readJsonl,
  conll: readConll,
  conllu: readConllu,
  brat: readBrat,
  semeval: readSubmission,
  text: readTextLines,
};

const Options = v.strictObject({
  format: v.nullish(v.picklist(READ_FORMATS)),
  ...v.entriesFromList(['textColumn', 'spansColumn', 'featureColumns', 'annotator'], v.nullish(v.string())),
  offsets: v.nullish(v.picklist(OFFSET_UNITS)),
  tagNames: v.nullish(v.array(v.string())),
  ...v.entriesFromList(['onWarning', 'onProgress', 'onBadRow'], v.nullish(v.function())),
});
const StreamOptions = v.strictObject({ ...Options.entries, requireSpans: v.nullish(v.boolean()) });

export function readContext(caller: string, given: ReadOptions, needs: ReadContext['needs']): ReadContext {
  // Predictions pair with the gold by their order, so none of them can be skipped.
  parseOptions(caller, needs.text ? Options : v.omit(Options, ['onBadRow']), given);
  const options: ReadOptions = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const { onWarning = console.warn, onBadRow } = options;
  const raised = new Set<string>();
  const warn = (place: string, doubt: string): void => {
    if (!raised.has(doubt)) onWarning(`${place}: ${doubt}`);
    raised.add(doubt);
  };
  const seen: ReadContext['seen'] = {
    counts: new Map(),
    place: '',
    tasks: new Map(),
    annotators: new Set(),
    wantedAnnotator: false,
    rows: 0,
    spans: 0,
  };
  const count = (what: string): void => {
    const { rows = 0, first = seen.place } = seen.counts.get(what) ?? {};
    seen.counts.set(what, { rows: rows + 1, first });
  };
  return { ...options, needs, warn, attempt: attemptWith(onBadRow), count, seen };
}

export const sourceName = (source: DatasetSource): string => (typeof source === 'string' ? source : 'input');

/** The file itself, or a folder's files in name order, without hidden files, subfolders and the file of tag names. */
async function listFiles(path: string, context: ReadContext): Promise<string[]> {
  const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new ToxspanError(`${path}: there is no such file or folder`) : error;
  });
  const mayBeBrat = (context.format ?? 'brat') === 'brat';
  const wantsSpans = context.format === 'brat' || (mayBeBrat && context.needs.spans);
  if (!found.isDirectory()) return [(wantsSpans && annotationsOf(path)) || path];
  const entries = await readdir(path, { withFileTypes: true });
  const names = entries
    .filter((entry) => !entry.isDirectory() && entry.name[0] !== '.' && entry.name !== INFO_FILE)
    .map((entry) => entry.name)
    .filter((name) => name !== context.except);
  if (names.length === 0) throw new ToxspanError(`${path}: the folder has no files`);
  const paths = names.sort().map((name) => join(path, name));
  return mayBeBrat ? bratFiles(paths, context) : paths;
}

export async function* rawRows(source: DatasetSource, context: ReadContext): AsyncGenerator<RawRow> {
  if (typeof source !== 'string' && typeof source?.[Symbol.asyncIterator] !== 'function') {
    throw new OptionError(`the source must be a path or a stream of bytes, but is ${quote(source)}`);
  }
  const parts = typeof source === 'string' ? await listFiles(source, context) : [source];
  let total = 0;
  for (const part of parts) if (context.onProgress && typeof part === 'string') total += (await stat(part)).size;
  let read = 0;
  async function* bytesOf(part: DatasetSource): AsyncGenerator<Uint8Array> {
    for await (const chunk of typeof part === 'string' ? createReadStream(part) : part) {
      if (!(chunk instanceof Uint8Array))
        throw new OptionError(`the stream must give bytes, but gives a ${typeof chunk}`);
      read += chunk.length;
      context.onProgress?.(read, total || undefined);
      yield chunk;
    }
  }
  for (const part of parts) {
    const name = sourceName(part);
    refuseBinary(name);
    const ofFile = { ...context, path: typeof part === 'string' ? part : undefined };
    const input = new Input(name, unpack(name, bytesOf(part)), context.onBadRow !== undefined);
    try {
      let empty = true;
      for await (const row of READERS[context.format ?? (await findFormat(input, context))](input, ofFile)) {
        empty = false;
        if (row.admitted || admitsOwn(row, context)) yield row;
      }
      if (empty && context.needs.spans) context.warn(input.name, 'there are no rows');
    } finally {
      await input.close();
    }
  }
  finishTools(sourceName(source), context);
  for (const [what, { rows, first }] of context.seen.counts) {
    context.warn(sourceName(source), `${what}: ${rows === 1 ? '1 row, at' : `${rows} rows, the first at`} ${first}`);
  }
  if (context.seen.unplaced) {
    const { count, words, place } = context.seen.unplaced;
    const which =
      count === 1
        ? '1 quotation is not in its text, and is left out:'
        : `${count} quotations are not in their texts, and are left out; the first is`;
    context.warn(sourceName(source), `${which} ${quote(words)} at ${place}`);
  }
}

async function* wholeRows(source: DatasetSource, context: ReadContext): AsyncGenerator<DatasetRow> {
  const attributes = wantedAttributes(context);
  for await (const raw of rawRows(source, context)) {
    const row = context.attempt(raw.place, () =>
      addAttributes(resolveRow(raw, unplacedIn(context, raw.place)), attributes),
    );
    if (row) yield row;
  }
}

/** Rows one at a time, in constant memory. With `requireSpans: false`, texts without spans are read too. */
export async function* streamDataset(
  source: DatasetSource,
  options: ReadOptions & { requireSpans?: boolean } = {},
): AsyncGenerator<DatasetRow> {
  yield* streamRows(source, parseOptions('streamDataset', StreamOptions, options) as typeof options);
}

/** `streamDataset`, for the commands. */
export function streamRows(
  source: DatasetSource,
  { requireSpans = true, except, onLoss, ...reading }: ReadOptions & Rewriting & { requireSpans?: boolean },
): AsyncGenerator<DatasetRow> {
  const context = readContext('streamDataset', reading, { text: true, spans: requireSpans });
  return wholeRows(source, { ...context, except, onLoss });
}

/** Every text with its spans, from SemEval CSV, JSON Lines, CoNLL or an annotation tool. Some give `tokens` too. */
export async function readDataset(source: DatasetSource, options: ReadOptions = {}): Promise<Example[]> {
  const examples: Example[] = [];
  const context = readContext('readDataset', options, { text: true, spans: true });
  for await (const { text, spans = [], tokens } of wholeRows(source, context)) {
    examples.push(tokens ? { text, spans, tokens } : { text, spans });
  }
  return examples;
}
