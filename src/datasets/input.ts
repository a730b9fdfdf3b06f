// Turns bytes into text and lines, with a look at the start and a limit on length.
import { isUtf8 } from 'node:buffer';
import { ToxspanError } from '../common/errors.js';

/** Characters in one line or CSV row: room for the longest text and its offsets. */
export const MAX_RECORD_LENGTH = 20_000_000;

/** How much of a file's start may decide its format and hold its header. */
const HEAD_LENGTH = 65_536;

const LINE_END = /\r\n?|\n/g;

export const countLines = (text: string): number => text.match(LINE_END)?.length ?? 0;

const NOT_UTF8 = 'not valid UTF-8; save the file as plain UTF-8 text';

const HAS_NUL = 'not valid UTF-8 text, for it holds NUL characters, as UTF-16 does; save the file as UTF-8';

export const AS_CSV = 'save it as CSV in UTF-8';

/** How a zip file starts, as a workbook is, and how an older Office file does. */
const CONTAINER = /^(?:504b0304|d0cf11e0)/;

/** Where the bytes that must wait for the next chunk start: a final \r, or a character that may be cut. */
function wholeLength(bytes: Buffer): number {
  if (bytes.at(-1) === 0x0d) return bytes.length - 1;
  for (let back = 1; back <= 3; back++) {
    const byte = bytes[bytes.length - back];
    if (byte >= 0xc0) return bytes.length - back;
    if (byte < 0x80) break;
  }
  return bytes.length;
}

export interface Line {
  text: string;
  place: string;
  /** Why the line cannot be read. */
  fault?: string;
}

/** The line's text, if it can be read. */
export function textOf({ text, fault }: Line): string {
  if (fault) throw new ToxspanError(fault);
  return text;
}

export class Input {
  readonly #chunks: AsyncGenerator<string>;
  readonly #badLines = new Set<number>();
  #head = '';

  /** With `lenient`, bad bytes spoil only their own line, which the reader learns from `faultIn`. */
  constructor(
    readonly name: string,
    bytes: AsyncIterable<Uint8Array>,
    private readonly lenient = false,
  ) {
    this.#chunks = this.#decode(bytes);
  }

  place(line: number): string {
    return `${this.name}, line ${line}`;
  }

  /** The fault in the bytes of these lines, if any. Each is given once. */
  faultIn(first: number, last = first): string | undefined {
    let found = false;
    for (let line = first; line <= last && this.#badLines.size > 0; line++)
      found = this.#badLines.delete(line) || found;
    return found ? NOT_UTF8 : undefined;
  }

  #markBadLines(bytes: Buffer, first: number): void {
    for (const [index, line] of bytes.toString('latin1').split(LINE_END).entries()) {
      const number = first + index;
      const isValid = isUtf8(Buffer.from(line, 'latin1'));
      // Zero bytes at the start mean UTF-16, or no text at all, where the lines that pass would be nonsense.
      if (number === 1 ? (isValid ? line : bytes).includes('\0') : number === 2 && line[0] === '\0') {
        throw new ToxspanError(`${this.place(1)}: ${HAS_NUL}`);
      }
      if (isValid) continue;
      if (!this.lenient) throw new ToxspanError(`${this.place(number)}: ${NOT_UTF8}`);
      this.#badLines.add(number);
    }
  }

  async *#decode(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    let line = 1;
    const decode = (bytes: Buffer, stream: boolean): string => {
      if (line === 1 && CONTAINER.test(bytes.toString('hex', 0, 4)))
        throw new ToxspanError(`${this.name}: this is a workbook or an archive; ${AS_CSV}, or unzip it`);
      if (!isUtf8(bytes) || (line <= 2 && bytes.includes(0))) this.#markBadLines(bytes, line);
      const text = decoder.decode(bytes, { stream });
      line += countLines(text);
      return text;
    };
    let held = Buffer.alloc(0);
    for await (const chunk of chunks) {
      const bytes = Buffer.concat([held, chunk]);
      const length = wholeLength(bytes);
      held = bytes.subarray(length);
      yield decode(bytes.subarray(0, length), true);
    }
    yield decode(held, false);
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
  async *lines(): AsyncGenerator<Line[]> {
    let number = 0;
    const toLine = (text: string): Line => {
      const place = this.place(++number);
      const fault = this.faultIn(number) ?? (text.includes('\0') ? HAS_NUL : undefined);
      if (text.length <= MAX_RECORD_LENGTH) return { text, place, fault };
      return { text: '…', place, fault: `the line is past the limit of ${MAX_RECORD_LENGTH} characters` };
    };
    let open = '';
    // A line past the limit is given at once, since it may never end, and its rest is dropped.
    let dropping = false;
    for await (const chunk of this.chunks()) {
      const texts = chunk.split(LINE_END);
      if (dropping) texts.shift();
      if (texts.length === 0) continue;
      texts[0] = open + texts[0];
      dropping = texts[texts.length - 1].length > MAX_RECORD_LENGTH;
      open = dropping ? '' : (texts.pop() ?? '');
      yield texts.map(toLine);
    }
    if (open) yield [toLine(open)];
  }

  async close(): Promise<void> {
    await this.#chunks.return(undefined);
  }
}
