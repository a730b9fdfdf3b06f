// What detect and queue share: rows go through a runner, and come out as text in the chosen format.
import type { Command } from 'commander';
import { ToxspanError } from '../common/errors.js';
import type { DatasetRow } from '../datasets/types.js';
import type { Span } from '../spans/types.js';
import { predictInShards, type Runner } from './batch/shards.js';
import { warn } from './messages.js';
import { choice, readOptions, type TableFlags } from './options.js';
import { toTerminal } from './output.js';

const FORMATS = ['pretty', 'jsonl', 'semeval', 'html'] as const;

export interface MarkingFlags extends TableFlags {
  format: (typeof FORMATS)[number];
  output?: string;
  skipInvalid?: boolean;
}

/** `index` counts the input's rows from 0, the skipped ones too. */
type Numbered = DatasetRow & { index: number };

type Marked = AsyncGenerator<Numbered & { spans: Span[] }>;

export function addMarkingOptions(command: Command, format: MarkingFlags['format']): Command {
  return command
    .addOption(choice('--format <format>', 'how to print the results', FORMATS).default(format))
    .option('--skip-invalid', 'report each bad row and go on, in place of stopping at the first');
}

async function* mark(input: string | string[], runner: Runner, flags: MarkingFlags, label?: string): Marked {
  let seen = 0;
  let skipped = 0;
  const skip = (error: ToxspanError): void => {
    skipped++;
    warn(`skipped ${error.message}`);
  };
  const skipUnread = (error: ToxspanError): void => {
    seen++;
    skip(error);
  };
  async function* numbered(): AsyncGenerator<Numbered> {
    const options = { ...readOptions(flags), requireSpans: false, ...(flags.skipInvalid && { onBadRow: skipUnread }) };
    const rows = Array.isArray(input)
      ? input.map((text) => ({ text }))
      : (await import('./source.js')).readRows(input, options, label);
    for await (const row of rows as Iterable<Numbered> | AsyncIterable<Numbered>) {
      row.index = seen++;
      yield row;
    }
  }
  for await (const results of predictInShards(numbered(), runner, flags.skipInvalid ? skip : undefined)) {
    for (const { row, spans } of results) {
      row.goldSpans ??= row.spans;
      row.spans = spans;
      yield row as Numbered & { spans: Span[] };
    }
  }
  if (skipped === 0) return;
  if (skipped === seen) throw new ToxspanError('every row was skipped, so there are no results');
  warn(`skipped ${skipped} of ${seen} rows`);
}

/** The writer numbers the rows that it is given. A submission line must name its row of the input. */
async function* renumber(rows: Marked, write: (rows: Marked) => AsyncIterable<string>): AsyncGenerator<string> {
  let index = 0;
  async function* watched(): Marked {
    for await (const row of rows) {
      index = row.index;
      yield row;
    }
  }
  for await (const line of write(watched())) yield line.replace(/^\d+/, `${index}`);
}

async function* renderPosts(rows: Marked, colour: boolean): AsyncGenerator<string> {
  const { renderPost } = await import('../research/report/terminal.js');
  for await (const { text, spans } of rows) yield renderPost(text, spans, colour);
}

/** `input` is a path, or the texts themselves. `label` names the progress bar, if there is to be one. */
export async function markTexts(
  input: string | string[],
  runner: Runner,
  flags: MarkingFlags,
  label?: string,
): Promise<AsyncIterable<string>> {
  const { format, offsets, output } = flags;
  const rows = mark(input, runner, flags, label);
  if (format === 'html') return (await import('../research/report/html.js')).renderPage(rows);
  if (format === 'pretty') return renderPosts(rows, toTerminal(output) && process.stdout.hasColors());
  const { formatDataset } = await import('../datasets/write.js');
  // Whoever asks for submission lines knows that they have no labels or scores.
  const onWarning = format === 'semeval' ? () => {} : warn;
  const write = (all: Marked): AsyncIterable<string> => formatDataset(all, { format, offsets, onWarning });
  return format === 'semeval' ? renumber(rows, write) : write(rows);
}
