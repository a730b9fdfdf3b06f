// Turns bytes into text and lines, with a look at the start and a limit on length.
import { ToxspanError } from '../common/errors.js';

/** Characters in one line or CSV row: room for the longest text and its offsets. */
export const MAX_RECORD_LENGTH = 20_000_000;

/** How much of a file's start may decide its format and hold its header. */
const HEAD_LENGTH = 65_536;

const LINE_END = /\r\n?|\n/g;

export const countLines = (text: string): number => text.match(LINE_END)?.length ?? 0;

export class Input {
  readonly #chunks: AsyncGenerator<string>;
  #head = '';

  constructor(
    readonly name: string,
    bytes: AsyncIterable<Uint8Array>,
  ) {
    this.#chunks = this.#decode(bytes);
  }

  place(line: number): string {
    return `${this.name}, line ${line}`;
  }

  async *#decode(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
    const decoder = new TextDecoder('utf-8', { fatal: true });
    let line = 1;
    const decode = (chunk?: Uint8Array): string => {
      try {
        return decoder.decode(chunk, { stream: chunk !== undefined });
      } catch {
        const [before] = Buffer.from(chunk ?? [])
          .toString()
          .split(line === 1 ? '\ufffd' : /(?<=[^\ufffd])\ufffd/, 1);
        throw new ToxspanError(
          `${this.place(line + countLines(before))}: not valid UTF-8; save the file as plain UTF-8 text`,
        );
      }
    };
    // A final \r waits for the next chunk, so that no chunk ends inside a \r\n.
    let held = '';
    for await (const chunk of bytes) {
      const text = held + decode(chunk);
      held = text.endsWith('\r') ? '\r' : '';
      const whole = text.slice(0, text.length - held.length);
      line += countLines(whole);
      yield whole;
    }
    yield held + decode();
  }

  /** The first whole lines, without using them up. Reads on until `enough` holds of them, within `HEAD_LENGTH`. */
  async head(enough: (lines: string[]) => boolean): Promise<string[]> {
    for (;;) {
      const lines = this.#head.slice(0, HEAD_LENGTH).split(LINE_END);
      const whole = lines.slice(0, -1);
      if (this.#head.length >= HEAD_LENGTH) return whole.some((line) => line.trim()) ? whole : lines;
      if (enough(whole)) return whole;
      const { value, done } = await this.#chunks.next();
      if (done) return lines;
      this.#head += value;
    }
  }

  /** The text, less its first `skip` lines, which `head` must have returned. */
  async *chunks(skip = 0): AsyncGenerator<string> {
    const lastSkipped = [...this.#head.slice(0, HEAD_LENGTH).matchAll(LINE_END)][skip - 1];
    yield this.#head.slice(lastSkipped ? lastSkipped.index + lastSkipped[0].length : 0);
    yield* this.#chunks;
  }

  /** Every line, in batches, because an await for each line would cost more than parsing it. */
  async *lines(): AsyncGenerator<{ text: string; place: string }[]> {
    let line = 1;
    let open = '';
    for await (const chunk of this.chunks()) {
      const texts = chunk.split(LINE_END);
      texts[0] = open + texts[0];
      const long = texts.findIndex((text) => text.length > MAX_RECORD_LENGTH);
      if (long >= 0) {
        throw new ToxspanError(
          `${this.place(line + long)}: the line is past the limit of ${MAX_RECORD_LENGTH} characters`,
        );
      }
      open = texts.pop() ?? '';
      yield texts.map((text) => ({ text, place: this.place(line++) }));
    }
    if (open) yield [{ text: open, place: this.place(line) }];
  }

  async close(): Promise<void> {
    await this.#chunks.return(undefined);
  }
}
