// What detect and queue share: rows go through a runner, and come out as text in the chosen format.
import type { Command } from 'commander';
import { withoutGz } from '../datasets/gzip.js';
import { formatOfName } from '../datasets/names.js';
import type { Span } from '../spans/types.js';
import { predictInShards, type Runner } from './batch/shards.js';
import { warn } from './messages.js';
import { choice, readOptions, type TableFlags } from './options.js';
import { streamOf, toTerminal } from './output.js';
import { refuseOverwriting } from './overwriting.js';
import { type Numbered, type SkipFlags, Skipper, skipOption } from './skipping.js';

const FORMATS = ['pretty', 'jsonl', 'semeval', 'html', 'csv', 'conll'] as const;

export interface MarkingFlags extends TableFlags, SkipFlags {
  format: (typeof FORMATS)[number];
  output?: string;
}

type Marked = AsyncGenerator<Numbered & { spans: Span[] }>;

function formatOf(output = ''): MarkingFlags['format'] | undefined {
  if (/\.html?(\.gz)?$/i.test(output)) return 'html';
  return /\.semeval(\.gz)?$/i.test(output) ? 'semeval' : formatOfName(withoutGz(output));
}

/** Runs before the command does, so that no model is opened for a call that is refused. */
function settleOutput(command: Command): void {
  const flags = command.opts<MarkingFlags & { input?: string; model?: string[] }>();
  if (command.getOptionValueSource('format') === 'default') {
    command.setOptionValue('format', formatOf(flags.output) ?? flags.format);
  }
  // JSON Lines hold all that the rows had, so they may take their input's place.
  const keepsInput = command.getOptionValue('format') === 'jsonl' && !flags.skipInvalid;
  refuseOverwriting('--output', flags.output, { models: flags.model, inputs: keepsInput ? [] : [flags.input ?? '-'] });
}

export function addMarkingOptions(command: Command, format: MarkingFlags['format']): Command {
  const description = "how to print the results, if --output's name does not tell";
  return command
    .addOption(choice('--format <format>', description, FORMATS).default(format))
    .addOption(skipOption())
    .hook('preAction', settleOutput);
}

async function* mark(rows: AsyncIterable<Numbered>, runner: Runner, skipper: Skipper): Marked {
  for await (const results of predictInShards(rows, runner, skipper.onBadRow)) {
    for (const { row, spans } of results) {
      row.goldSpans ??= row.spans;
      row.spans = spans;
      yield row as Numbered & { spans: Span[] };
    }
  }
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
  const skipper = new Skipper(flags);
  const read = Array.isArray(input)
    ? skipper.number(input.map((text) => ({ text })))
    : skipper.read(input, { ...readOptions(flags), requireSpans: false }, label);
  const rows = mark(read, runner, skipper);
  if (format === 'html') return (await import('../research/report/html.js')).renderPage(skipper.summed(rows));
  if (format === 'pretty') {
    return renderPosts(skipper.summed(rows), toTerminal(output) && streamOf(output)?.hasColors() === true);
  }
  const { formatDataset } = await import('../datasets/write.js');
  // Whoever asks for submission lines knows that they have no labels or scores.
  const onWarning = format === 'semeval' ? () => {} : warn;
  const write = (all: Marked): AsyncIterable<string> =>
    formatDataset(all, { format, offsets, onWarning, onBadRow: skipper.onBadRow });
  return skipper.summed(format === 'semeval' ? renumber(rows, write) : write(rows));
}
