// The reader's common path: words of ASCII letters, read without a regular expression and mostly without a new string.
import { FLAGS } from './word.js';

const LONGEST = 999;
/** A slot holds three numbers of five letters each, at six bits a letter, and then the reading. */
const PACKED = 15;
const SLOT_BITS = 15;

const among = (marks: string): Uint8Array =>
  Uint8Array.from({ length: 128 }, (_, code) => +marks.includes(String.fromCharCode(code)));

/** What may stand between a plain word and the next space. */
const CLOSES = among(',.!?:;")');
/** Marks that never start a word. */
export const STANDS_ALONE = among(',.?:;"()');

export const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

/** Remembers how dictionary words were read, by their letters. A word takes the slot of its hash from any other. */
export class PlainWords {
  readonly #table = new Int32Array(4 << SLOT_BITS);
  #a = 0;
  #b = 0;
  #c = 0;
  /** -1 for a word that is too long to be packed. */
  #slot = -1;

  /** Takes in the plain word that starts at `start`, and gives its end. -1 if its letters are part of a longer run. */
  open(text: string, start: number): number {
    const last = Math.min(text.length, start + LONGEST);
    let a = 0;
    let b = 0;
    let c = 0;
    let end = start;
    for (; end < last; end++) {
      const code = text.charCodeAt(end);
      if (!isLetter(code)) break;
      if (end - start < 5) a = (a << 6) | (code & 63);
      else if (end - start < 10) b = (b << 6) | (code & 63);
      else c = (c << 6) | (code & 63);
    }
    for (let at = end; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 32 || code === 10) break;
      if (code > 127 || !CLOSES[code]) return -1;
    }
    this.#a = a;
    this.#b = b;
    this.#c = c;
    const hash = Math.imul(a ^ Math.imul(b ^ c, 0x85ebca6b), 0x9e3779b1);
    this.#slot = end - start > PACKED ? -1 : 4 * (hash >>> (32 - SLOT_BITS));
    return end;
  }

  /** The open word's `id << FLAGS | flags`, or -1. */
  recall(): number {
    const table = this.#table;
    const at = this.#slot;
    return at >= 0 && table[at] === this.#a && table[at + 1] === this.#b && table[at + 2] === this.#c
      ? table[at + 3]
      : -1;
  }

  remember(id: number, flags: number): void {
    const table = this.#table;
    const at = this.#slot;
    if (at < 0) return;
    table[at] = this.#a;
    table[at + 1] = this.#b;
    table[at + 2] = this.#c;
    table[at + 3] = (id << FLAGS) | flags;
  }
}
