// The options that choose a model, and the loop that runs it over rows.
import { type Command, Option } from 'commander';
import { BACKEND_NAMES } from '../backends/load.js';
import { checkText } from '../common/limits.js';
import type { DatasetRow, Rows } from '../datasets/types.js';
import { RULES } from '../decoding/decode.js';
import { COMBINATIONS } from '../pipeline/ensemble.js';
import type { Span } from '../spans/types.js';
import { openSystem, type SystemChoice } from '../storage/open.js';
import { choice, probability } from './options.js';
import { threadsOption } from './threads.js';

export type ModelFlags = SystemChoice;

export type Prediction = { row: DatasetRow; spans: Span[] };

/** The flags that `addModelOptions`, `addRuleOptions` and `addTextOptions` add. */
export const MODEL_FLAGS = [
  'accurate',
  'model',
  'backend',
  'threads',
  'assumeToxic',
  'threshold',
  'gate',
  'rule',
  'combine',
  'policy',
  'allow',
  'block',
  'markup',
  'username',
] as const;

const BATCH_ROWS = 32;
const BATCH_LENGTH = 100_000;

/** Parses a flag that may be given several times. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addModelOptions(command: Command): Command {
  return command
    .option('--accurate', 'use the accurate detector, which is slower; with --model, it joins the ensemble')
    .option(
      '--model <dir>',
      "a model's folder, or a token classifier on the Hugging Face hub; repeat it for an ensemble",
      repeated,
    )
    .addOption(
      choice('--backend <name>', 'what runs --model or --accurate; the best that suits if left out', BACKEND_NAMES),
    )
    .addOption(threadsOption())
    .option('--assume-toxic', 'for a detector, such as the embedded one: every text is known to be toxic')
    .addOption(new Option('--threshold <probability>', 'lower finds more, higher is surer').argParser(probability))
    .option(
      '--gate <probability>',
      'a text has spans only if its likeliest word, or a gate head, reaches this',
      probability,
    )
    .addOption(choice('--rule <rule>', "how words' probabilities become spans", RULES))
    .addOption(choice('--combine <way>', 'how an ensemble combines its models (default: average)', COMBINATIONS));
}

/** The options that say what kind of text a detector is given. */
export function addTextOptions(command: Command): Command {
  return command
    .addOption(choice('--markup <language>', 'read each text as it is shown once it is rendered', ['html', 'markdown']))
    .addOption(new Option('--username', 'each text is a user name, whose words may run together').conflicts('markup'));
}

export function systemChoice(flags: ModelFlags): SystemChoice {
  return Object.fromEntries(MODEL_FLAGS.flatMap((key) => (flags[key] === undefined ? [] : [[key, flags[key]]])));
}

/** Each row with its spans, in order. */
export async function* predictRows(rows: Rows, flags: ModelFlags): AsyncGenerator<Prediction> {
  const model = await openSystem(systemChoice(flags));
  const batch: DatasetRow[] = [];
  let length = 0;
  const flush = async (): Promise<Prediction[]> => {
    const spans = await model.predict(batch.map(({ text, tokens }) => ({ text, tokens })));
    length = 0;
    return batch.splice(0).map((row, index) => ({ row, spans: spans[index] }));
  };
  for await (const row of rows) {
    checkText(row.place ?? 'text', row.text);
    length += row.text.length;
    if (batch.push(row) >= BATCH_ROWS || length >= BATCH_LENGTH) yield* await flush();
  }
  if (batch.length > 0) yield* await flush();
}
