// The options that choose a model, and the loop that runs it over rows.
import { type Command, Option } from 'commander';
import { BACKEND_NAMES, type BackendName } from '../backends/load.js';
import { locate, OptionError } from '../common/errors.js';
import type { DatasetRow, Rows } from '../datasets/types.js';
import type { Span } from '../spans/types.js';
import { choice, probability } from './options.js';

export interface ModelFlags {
  model?: string;
  backend?: BackendName;
  assumeToxic?: boolean;
  threshold?: number;
}

export type Prediction = { row: DatasetRow; spans: Span[] };

const BATCH_ROWS = 32;
const BATCH_LENGTH = 100_000;

export function addModelOptions(command: Command): Command {
  return command
    .option('--model <dir>', 'a trained model, in place of the embedded one')
    .addOption(choice('--backend <name>', 'what runs --model; the best installed one if left out', BACKEND_NAMES))
    .option('--assume-toxic', 'for the embedded model: every text is known to be toxic, as in SemEval')
    .addOption(
      new Option('--threshold <probability>', 'for the embedded model: lower finds more, higher is surer')
        .argParser(probability)
        .conflicts('model'),
    );
}

/** Each row with its spans, in order. `atOnce` answers each row before reading the next, for a person who is typing. */
export async function* predictRows(rows: Rows, flags: ModelFlags, atOnce = false): AsyncGenerator<Prediction> {
  const { model: folder, backend, assumeToxic, threshold } = flags;
  if (folder === undefined) {
    if (backend !== undefined) throw new OptionError('--backend needs --model; the embedded model has no back end');
    const { detect } = await import('../detect.js');
    for await (const row of rows) {
      yield { row, spans: locate(row.place ?? 'text', () => detect(row.text, { assumeToxic, threshold })) };
    }
    return;
  }
  const { openPredictor } = await import('../files/model-folder.js');
  const model = await openPredictor(folder, { backend });
  const batch: DatasetRow[] = [];
  let length = 0;
  const flush = async (): Promise<Prediction[]> => {
    const spans = await model.predict(batch.map(({ text, tokens }) => ({ text, tokens })));
    length = 0;
    return batch.splice(0).map((row, index) => ({ row, spans: spans[index] }));
  };
  for await (const row of rows) {
    length += row.text.length;
    if (batch.push(row) >= BATCH_ROWS || length >= BATCH_LENGTH || atOnce) yield* await flush();
  }
  if (batch.length > 0) yield* await flush();
}
