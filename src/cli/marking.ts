// What detect and queue share: rows go through a runner, and come out as text in the chosen format.
import type { Command } from 'commander';
import { withoutGz } from '../common/gzip.js';
import { formatOfName } from '../datasets/names.js';
import { addsToSpans, describeVerdict, type Verdict } from '../display/flag.js';
import { counted } from '../display/format.js';
import { warn } from '../display/messages.js';
import { predictInShards, type Runner } from '../moderation/pool/shards.js';
import { verdictFields } from '../moderation/review/verdict-fields.js';
import type { Span } from '../spans/types.js';
import { ForeignRows } from './foreign-rows.js';
import { rowsToMark } from './marking-input.js';
import { choice, type TableFlags } from './options.js';
import { streamOf, toTerminal } from './output.js';
import { refuseOverwriting } from './overwriting.js';
import { type Numbered, type SkipFlags, Skipper, skipOption } from './skipping.js';

const FORMATS = ['pretty', 'jsonl', 'semeval', 'html', 'csv', 'conll'] as const;

type Format = (typeof FORMATS)[number];

export interface MarkingFlags extends TableFlags, SkipFlags {
  format: Format;
  output?: string;
}

type MarkedRow = Numbered & { spans: Span[]; verdict?: Verdict };
type Marked = AsyncGenerator<MarkedRow>;
type Writer = (rows: Marked) => AsyncIterable<string>;

function formatOf(output = ''): Format | undefined {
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

export function addMarkingOptions(command: Command, format: Format): Command {
  const description =
    "how to print the results, if --output's name (.html, .jsonl, .csv, .conll, .semeval) does not tell";
  return command
    .addOption(choice('--format <format>', description, FORMATS).default(format))
    .addOption(skipOption())
    .hook('preAction', settleOutput);
}

async function* mark(rows: AsyncIterable<Numbered>, runner: Runner, skipper: Skipper, format: Format): Marked {
  const withVerdict = format === 'jsonl' || format === 'csv' ? verdictFields(format === 'csv') : undefined;
  const foreign = new ForeignRows();
  for await (const results of predictInShards(rows, runner, skipper.onBadRow)) {
    for (const { row, spans, verdict } of results) {
      foreign.add(row, verdict?.unscored);
      if (verdict && withVerdict) row.fields = withVerdict(row.fields, verdict);
      yield Object.assign(row, { spans, verdict });
    }
  }
  foreign.report();
}

/** Each piece that a writer makes, with its row. For formats that have no header. */
async function* withRows(rows: Marked, write: Writer): AsyncGenerator<[string, MarkedRow]> {
  let last!: MarkedRow;
  async function* watched(): Marked {
    for await (last of rows) yield last;
  }
  for await (const piece of write(watched())) yield [piece, last];
}

/** A span shows by itself that its text is flagged. */
const flagWithoutSpan = ({ spans, verdict }: MarkedRow): Verdict | undefined =>
  spans.length === 0 && verdict?.flagged ? verdict : undefined;

/** The writer numbers the rows that it is given. A submission line must name its row of the input. */
async function* submissionLines(rows: Marked, write: Writer): AsyncGenerator<string> {
  let unshown = 0;
  for await (const [line, row] of withRows(rows, write)) {
    if (flagWithoutSpan(row)) unshown++;
    yield line.replace(/^\d+/, `${row.index}`);
  }
  if (unshown > 0) warn(`submission lines cannot show a flag without a span: ${counted(unshown, 'row')}`);
}

async function* conllSentences(rows: Marked, write: Writer): AsyncGenerator<string> {
  for await (const [sentence, row] of withRows(rows, write)) {
    const verdict = flagWithoutSpan(row);
    yield verdict ? `# ${describeVerdict(verdict).replace(':', ' =')}\n${sentence}` : sentence;
  }
}

async function* renderPosts(rows: Marked, colour: boolean): AsyncGenerator<string> {
  const { renderPost } = await import('../display/terminal.js');
  for await (const { text, spans, verdict } of rows) {
    yield renderPost(text, spans, colour, verdict && addsToSpans(verdict, spans) ? verdict : undefined);
  }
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
    : rowsToMark(input, skipper, flags, label);
  const rows = mark(read, runner, skipper, format);
  if (format === 'html') return (await import('../moderation/review/html.js')).renderPage(skipper.summed(rows));
  if (format === 'pretty') {
    return renderPosts(skipper.summed(rows), toTerminal(output) && streamOf(output)?.hasColors() === true);
  }
  const { formatDataset } = await import('../datasets/write.js');
  // Whoever asks for submission lines knows that they have no labels or scores.
  const onWarning = format === 'semeval' ? () => {} : warn;
  const write: Writer = (all) =>
    formatDataset(all, { format, offsets, keepColumns: true, onWarning, onBadRow: skipper.onBadRow });
  if (format === 'semeval') return skipper.summed(submissionLines(rows, write));
  return skipper.summed(format === 'conll' ? conllSentences(rows, write) : write(rows));
}
