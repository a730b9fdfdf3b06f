// What detect and queue share: rows go through a runner, and come out as text in the chosen format.
import type { Command } from 'commander';
import { OptionError } from '../common/errors.js';
import { withoutGz } from '../common/gzip.js';
import { guard } from '../datasets/formats/csv/formulas.js';
import { formatOfName } from '../datasets/names.js';
import type { DetectOptions } from '../detector/options.js';
import { withIdColumn } from '../display/ids.js';
import { warn } from '../display/messages.js';
import { describeUnscored, isUnjudged, type Verdict } from '../display/verdict.js';
import { predictInShards, type Runner } from '../moderation/pool/shards.js';
import { verdictFields } from '../moderation/review/verdict-fields.js';
import { spansToCodePoints } from '../spans/code-points.js';
import type { Span } from '../spans/types.js';
import { ForeignRows } from './foreign-rows.js';
import { rowsToMark } from './marking-input.js';
import { choice, idColumnOption, type TableFlags } from './options.js';
import { streamOf, toTerminal } from './output.js';
import { refuseOverwriting } from './overwriting.js';
import { type Numbered, type SkipFlags, Skipper, skipOption } from './skipping.js';

const FORMATS = ['pretty', 'jsonl', 'semeval', 'html', 'csv', 'conll'] as const;

type Format = (typeof FORMATS)[number];

export interface MarkingFlags extends TableFlags, SkipFlags, Pick<DetectOptions, 'markup'> {
  format: Format;
  idColumn?: string;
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
  if (flags.idColumn !== undefined && command.getOptionValue('format') !== 'html') {
    throw new OptionError('--id-column is for the review page, such as --output review.html');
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
    .addOption(idColumnOption())
    .addOption(skipOption())
    .hook('preAction', settleOutput);
}

/** What was not judged is counted as the file's spans are. In CSV, that includes the guard before a formula. */
function inFileUnits(verdict: Verdict, text: string, { format, offsets }: MarkingFlags): Verdict {
  if (verdict.unscored.length === 0 || (format !== 'csv' && offsets !== 'codepoints')) return verdict;
  const shift = format === 'csv' ? guard(text).length - text.length : 0;
  const unscored = spansToCodePoints(text, verdict.unscored).map(({ start, end }, i) => ({
    ...verdict.unscored[i],
    start: start + shift,
    end: end + shift,
  }));
  return { ...verdict, unscored };
}

async function* mark(rows: AsyncIterable<Numbered>, runner: Runner, skipper: Skipper, flags: MarkingFlags): Marked {
  const { format } = flags;
  const withVerdict = format === 'jsonl' || format === 'csv' ? verdictFields(format === 'csv') : undefined;
  const foreign = new ForeignRows();
  for await (const results of predictInShards(rows, runner, skipper.onBadRow)) {
    for (const { row, spans, verdict } of results) {
      foreign.add(row, verdict?.unscored);
      if (verdict && withVerdict) row.fields = withVerdict(row.fields, inFileUnits(verdict, row.text, flags));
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

/** The writer numbers the rows that it is given. A submission line must name its row of the input. */
async function* submissionLines(rows: Marked, write: Writer): AsyncGenerator<string> {
  for await (const [line, row] of withRows(rows, write)) yield line.replace(/^\d+/, `${row.index}`);
}

/** The tags show what is flagged. Only a comment can show what may have been missed. */
async function* conllSentences(rows: Marked, write: Writer): AsyncGenerator<string> {
  for await (const [sentence, { verdict }] of withRows(rows, write)) {
    const unjudged = verdict && isUnjudged(verdict);
    yield unjudged ? `# ${describeUnscored(verdict.unscored).replace(' judged:', '_judged =')}\n${sentence}` : sentence;
  }
}

async function* renderPosts(rows: Marked, { output, markup }: MarkingFlags): AsyncGenerator<string> {
  const { renderPost } = await import('../display/post.js');
  const colour = toTerminal(output) && streamOf(output)?.hasColors() === true;
  for await (const row of rows) yield renderPost(row, { colour, markup });
}

/** `input` is a path, or the texts themselves. `label` names the progress bar, if there is to be one. */
export async function markTexts(
  input: string | string[],
  runner: Runner,
  flags: MarkingFlags,
  label?: string,
): Promise<AsyncIterable<string>> {
  const { format, offsets, markup, idColumn } = flags;
  const skipper = new Skipper(flags);
  const read = Array.isArray(input)
    ? skipper.number(input.map((text) => ({ text })))
    : rowsToMark(input, skipper, flags, label);
  const rows = mark(idColumn === undefined ? read : withIdColumn(read, idColumn), runner, skipper, flags);
  if (format === 'pretty') return renderPosts(skipper.summed(rows), flags);
  if (format === 'html') {
    const { renderPage } = await import('../moderation/review/page.js');
    return renderPage(skipper.summed(rows), { markup, idColumn, skipped: skipper.skipped });
  }
  const { formatDataset } = await import('../datasets/write.js');
  // Whoever asks for submission lines knows that they have no labels or scores.
  const onWarning = format === 'semeval' ? () => {} : warn;
  const write: Writer = (all) =>
    formatDataset(all, { format, offsets, keepColumns: true, onWarning, onBadRow: skipper.onBadRow });
  if (format === 'semeval') return skipper.summed(submissionLines(rows, write));
  return skipper.summed(format === 'conll' ? conllSentences(rows, write) : write(rows));
}
