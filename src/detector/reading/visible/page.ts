// Collects what markup shows: its running text, and then each alt, title and link address as a paragraph of its own.
import { DecodingMode, decodeHTML } from 'entities/decode';
import type { Range } from '../../../spans/types.js';
import { type Part, type Syntax, View } from './view.js';

const ENTITY = /&(?:#x[\da-f]+|#\d+|[a-z][a-z\d]{0,31});?/gi;
const ENTITY_OR_ESCAPE = new RegExp(String.raw`${ENTITY.source}|\\[!-/:-@[-\x60{-~]`, 'gi');
/** The start of an address on another site, which the reader takes for a link. */
const ADDRESS = /^(\s*<?)((?:https?|ftp):\/\/)([^\s<>]+)/i;

export class Page {
  readonly #flow: Part[] = [];
  readonly #asides: Part[] = [];
  readonly #notes = { addresses: [] as Range[], hidden: [] as Range[] };
  #parts = this.#flow;
  /** True inside a script or a style sheet. */
  hidden = false;

  constructor(readonly source: string) {}

  /** Adds a range of the source, with its entities and escapes decoded. */
  add({ start, end }: Range, syntax: Syntax): void {
    if (this.hidden || start >= end) return void this.skip({ start, end });
    const written = this.source.slice(start, end);
    const html = syntax === 'html' || syntax === 'unquoted';
    let at = 0;
    const take = (to: number, text = written.slice(at, to)): void => {
      if (to > at) this.#parts.push({ start: start + at, end: start + to, text, syntax });
      at = to;
    };
    for (const { 0: code, index } of syntax === 'code' ? [] : written.matchAll(html ? ENTITY : ENTITY_OR_ESCAPE)) {
      const text = code[0] === '&' ? decodeHTML(code, html ? DecodingMode.Legacy : DecodingMode.Strict) : code[1];
      if (text === code) continue;
      // Some old entities need no semicolon, so letters may follow them at once, as in "&nbspidiot".
      const rest = /^&[a-z]/i.test(code) && code.endsWith(text.slice(1)) ? text.length - 1 : 0;
      take(index);
      // Editors write &nbsp; for ordinary spaces.
      take(index + code.length - rest, text.slice(0, text.length - rest).replace('\xa0', ' '));
    }
    take(written.length);
  }

  /** Notes a range of the source that is not shown. */
  skip(range: Range): void {
    if (/\p{L}/u.test(this.source.slice(range.start, range.end))) this.#notes.hidden.push(range);
  }

  endLine(): void {
    this.#parts.push('\n');
  }

  endParagraph(): void {
    if (this.#parts.at(-1) !== '\n\n') this.#parts.push('\n\n');
  }

  /** What `read` adds becomes a paragraph of its own, so that it parts no word of the running text. */
  aside(read: () => void): void {
    const before = this.#parts;
    this.#parts = this.#asides;
    this.endParagraph();
    read();
    this.endParagraph();
    this.#parts = before;
  }

  /** Adds where a link leads, so that it can be blocked. A path on the site itself is left out. */
  addAddress({ start, end }: Range, syntax: Syntax): void {
    const [, before, scheme, rest] = ADDRESS.exec(this.source.slice(start, end)) ?? [];
    if (!scheme) return;
    const from = start + before.length;
    const to = from + scheme.length + rest.length;
    this.#notes.addresses.push({ start: from, end: to });
    // Left encoded, it has no white space, and so is one link to the reader.
    this.aside(() => this.#parts.push({ start: from, end: to, text: scheme.toLowerCase() + rest, syntax }));
  }

  view(): View {
    return new View(this.source, this.#flow.concat(this.#asides), this.#notes);
  }
}
