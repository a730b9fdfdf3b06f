// The paper's preprocessing, as a tokenizer that never rewrites the text.

import * as v from 'valibot';
import { checkText } from '../common/limits.js';
import { parseOptions } from '../common/schema.js';
import type { Token } from '../spans/types.js';
import { characterEnd, INVISIBLE, kindAt, PUNCTUATION, SPACE, UNSPACED, WORD } from './characters.js';

/** Every step is on unless switched off. */
export interface TokenizeOptions {
  /** Any white space parts words. When off, only the plain space does. */
  whitespace?: boolean;
  /** Punctuation and emoji are split from words, at both sides and inside. A run of one mark is one token. */
  punctuation?: boolean;
  /** `don't` becomes `do` and `n't`. Likewise `'s`, `'re`, `'ve`, `'ll`, `'d` and `'m`, with either apostrophe. */
  contractions?: boolean;
}

/** Raise this whenever some text gets other tokens, and keep the old rules for the models that were saved with them. */
export const TOKENIZER_VERSION = 1;

/** Symbols that stand for letters, or hide them, inside a word. */
const MASKS = '*!@#$%&^_';
const CONTRACTION = /(?<=\p{L})(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?![\p{L}\p{N}\p{M}])/giu;

/** Where the word goes on after the symbols at `from`, or `from` if they end it. */
function bridge(text: string, from: number): number {
  const symbol = text[from];
  let to = from + 1;
  if (symbol === '.' || symbol === ',') return /^\d.\d$/.test(text.slice(from - 1, from + 2)) ? to : from;
  if (symbol !== "'" && symbol !== '’') {
    to = from;
    while (kindAt(text, to) === INVISIBLE || MASKS.includes(text[to])) to = characterEnd(text, to, PUNCTUATION);
  }
  if (to === from || kindAt(text, to) !== WORD) return from;
  // "fool!!you" and "fool!You" are two sentences without a space; "id!ot" and "ID!OT" are words.
  return symbol === '!' && /^(?:.!!+.|\p{Ll}!\p{Lu})$/su.test(text.slice(from - 1, to + 1)) ? from : to;
}

/**
 * Splits a text into words and punctuation. Every character but white space is in exactly one token, and
 * `text.slice(token.start, token.end)` is that token. O(text).
 *
 * Between letters or digits, `* ! @ # $ % & ^ _`, apostrophes and zero-width characters keep a word whole, since they
 * often stand for letters. `fool!You` and `fool!!you` are split all the same. `3.14` and `1,000` stay whole.
 *
 * Accents, skin tones and joined emoji stay with their character.
 *
 * @example tokenize("You're an id!ot...") // You, 're, an, id!ot, ...
 */
export function tokenize(text: string, options: TokenizeOptions = {}): Token[] {
  checkText('tokenize', text);
  // `texts.map(tokenize)` passes an index here.
  const { whitespace = true, punctuation = true, contractions = true } = checkSteps(options);
  const tokens: Token[] = [];
  const kindOf = (index: number): number => {
    const kind = kindAt(text, index);
    if (kind === SPACE) return whitespace || index >= text.length || text[index] === ' ' ? SPACE : WORD;
    return punctuation || kind === UNSPACED ? kind : WORD;
  };

  for (let start = 0, end = 0; start < text.length; start = end) {
    const kind = kindOf(start);
    if (kind === SPACE) {
      end = start + 1;
      continue;
    }
    end = characterEnd(text, start, kindAt(text, start));
    let bridged = !punctuation;
    if (kind === WORD) {
      for (let next = kindOf(end); next !== SPACE; next = kindOf(end)) {
        const further = next === WORD ? characterEnd(text, end, kindAt(text, end)) : bridge(text, end);
        if (further === end) break;
        bridged ||= next !== WORD;
        end = further;
      }
    } else if (kind === PUNCTUATION) {
      while (text.codePointAt(end) === text.codePointAt(start)) end = characterEnd(text, end, kind);
    }
    const word = text.slice(start, end);
    let from = 0;
    if (contractions && bridged) {
      for (const { index } of word.matchAll(CONTRACTION)) {
        tokens.push({ text: word.slice(from, index), start: start + from, end: start + index });
        from = index;
      }
    }
    tokens.push({ text: word.slice(from), start: start + from, end });
  }
  return tokens;
}

const Steps = v.strictObject(v.entriesFromList(['whitespace', 'punctuation', 'contractions'], v.optional(v.boolean())));

function checkSteps(options: TokenizeOptions | number): TokenizeOptions {
  return typeof options === 'number' ? {} : parseOptions('tokenize', Steps, options);
}
