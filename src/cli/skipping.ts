// What --skip-invalid does in every command: it reports each bad row, counts them, and goes on.
import { Option } from 'commander';
import { ToxspanError } from '../common/errors.js';
import type { DatasetRow, ReadOptions, Rewriting, Rows } from '../datasets/types.js';
import { warn } from '../display/messages.js';

export interface SkipFlags {
  skipInvalid?: boolean;
}

/** `index` counts the input's rows from 0, the skipped ones too. */
export type Numbered = DatasetRow & { index: number };

export const skipOption = (): Option =>
  new Option('--skip-invalid', 'report each bad row and go on, in place of stopping at the first');

/** So many skipped rows are named on a page. */
const MOST_MESSAGES = 1000;

/** Serves one input. Without the flag it only numbers the rows. */
export class Skipper {
  /** The indices of the rows that could not be read. */
  readonly unread = new Set<number>();
  /** Takes the error of a row that was read, but that a model or a writer refuses. */
  readonly onBadRow: ReadOptions['onBadRow'];
  /** What has been skipped so far, for either cause. */
  readonly skipped = { count: 0, messages: [] as string[] };
  #seen = 0;

  constructor({ skipInvalid }: SkipFlags) {
    if (skipInvalid) this.onBadRow = (error) => this.#skip(error);
  }

  #skip({ message }: ToxspanError): void {
    if (this.skipped.count++ < MOST_MESSAGES) this.skipped.messages.push(message);
    warn(`skipped ${message}`);
  }

  /** An input may be read twice. Its bad rows are reported once. */
  async *read(
    path: string,
    options: ReadOptions & Rewriting & { requireSpans?: boolean },
    label?: string,
  ): AsyncGenerator<Numbered> {
    const { readRows } = await import('./source.js');
    const skip = (error: ToxspanError): void => {
      if (!this.unread.has(this.#seen)) this.#skip(error);
      this.unread.add(this.#seen++);
    };
    this.#seen = 0;
    yield* this.number(readRows(path, { ...options, onBadRow: this.onBadRow && skip }, label));
  }

  async *number(rows: Rows): AsyncGenerator<Numbered> {
    for await (const row of rows) yield Object.assign(row, { index: this.#seen++ });
  }

  /** Passes on whatever is made of the rows, and then sums up. */
  async *summed<T>(results: AsyncIterable<T>): AsyncGenerator<T> {
    yield* results;
    this.sumUp();
  }

  /** It fails if no row was left. */
  sumUp(): void {
    const skipped = this.skipped.count;
    if (skipped === 0) return;
    if (skipped === this.#seen) throw new ToxspanError('every row was skipped, so there are no results');
    warn(`skipped ${skipped} of ${this.#seen} rows`);
  }
}
