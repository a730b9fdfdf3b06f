// Token-classification sets as Hugging Face's `to_json` writes them: a list of tokens, and a list of their tags.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { OptionError, quote, ToxspanError } from '../../common/errors.js';
import type { Span } from '../../spans/types.js';
import { chunk } from '../../tagging/decode.js';
import { parseTag } from '../../tagging/schemes.js';
import { tagReader } from '../formats/conll/layout.js';
import { joinTokens, realign } from '../tokens.js';
import type { ReadContext } from '../types.js';
import { findKey, type ToolReader, without } from './task.js';

export const INFO_FILE = 'dataset_info.json';

const TAG_KEYS = ['ner_tags', 'ner', 'tags', 'labels', 'label'];

const isWords = (list: unknown): list is string[] =>
  Array.isArray(list) && list.every((item) => typeof item === 'string');

const isNumber = (tag: unknown): boolean => /^-?\d+$/.test(String(tag));

function namesBeside(path: string | undefined, key: string): string[] {
  const file = path && join(dirname(path), INFO_FILE);
  let fault = '';
  if (file && existsSync(file)) {
    try {
      const feature = JSON.parse(new TextDecoder().decode(readFileSync(file)))?.features?.[key];
      const names = (feature?.feature ?? feature?.[0])?.names;
      if (isWords(names)) return names;
      fault = `${file} does not name them; `;
    } catch (error) {
      fault = `${file} cannot be read (${(error as Error).message}); `;
    }
  }
  throw new OptionError(
    `the tags under ${quote(key)} are numbers; ${fault}give their names in order with --tag-names O,B-PER,I-PER (tagNames), or in a ${INFO_FILE} beside the file`,
  );
}

/** Each file has a context of its own, so its names are read once. */
const namesOfFile = new WeakMap<ReadContext, readonly string[]>();

function nameOf(tag: unknown, key: string, context: ReadContext): string {
  const names = context.tagNames ?? namesOfFile.get(context) ?? namesBeside(context.path, key);
  namesOfFile.set(context, names);
  const name = isNumber(tag) ? names[Number(tag)] : undefined;
  if (name !== undefined) return name;
  throw new ToxspanError(`the tag ${quote(tag)} has no name; there are ${names.length} names, numbered from 0`);
}

/** Some sets, such as Few-NERD, write a bare label for every token of a span. */
function speller(key: string, names: readonly string[]): (name: string) => string {
  const tagOf = tagReader(key, names);
  return (name) => tagOf(name) ?? (name && `I-${name}`);
}

export const readTokenTags: ToolReader = (record, context) => {
  const tokensKey = findKey(record, ...(context.textColumn ? [context.textColumn] : ['tokens', 'words']));
  const words = tokensKey && record[tokensKey];
  if (!isWords(words)) return undefined;
  const textKey = findKey(record, 'text');
  const original = textKey && record[textKey];
  const key = findKey(record, ...(context.spansColumn ? [context.spansColumn] : TAG_KEYS));
  const tags = key && record[key];
  const isTags = Array.isArray(tags) && tags.every((tag) => tag === null || typeof tag !== 'object');
  // With a text, the record is another format's unless it has a tag for each token and no spans.
  if (
    typeof original === 'string' &&
    (!isTags || tags.length !== words.length || key === 'spans' || (!context.spansColumn && 'spans' in record))
  ) {
    return undefined;
  }
  const joined = joinTokens(words);
  const placed = typeof original === 'string' ? realign(original, joined.tokens, joined.tokens) : undefined;
  const { text, tokens } = placed ? { text: original as string, tokens: placed } : joined;
  const spans = (): Span[] => {
    if (!key || !isTags) {
      const keys = Object.keys(record).slice(0, 12).map(quote).join(', ');
      throw new ToxspanError(`no list of tags among ${keys}; name the right one with --spans-column (spansColumn)`);
    }
    if (tags.length !== words.length)
      throw new ToxspanError(`there are ${words.length} tokens, but ${tags.length} tags`);
    const names = isWords(tags) && !tags.some(isNumber) ? tags : tags.map((tag) => nameOf(tag, key, context));
    const spell = speller(key, namesOfFile.get(context) ?? names);
    return chunk(names.map((name) => parseTag(spell(name.trim())))).map(({ startToken, endToken, ...label }) => ({
      start: tokens[startToken].start,
      end: tokens[endToken - 1].end,
      ...label,
    }));
  };
  // A split whose labels are withheld has -1 for each.
  const skip = isTags && tags.length > 0 && tags.every((tag) => tag === -1) ? 'not labelled yet' : undefined;
  const fields = without(record, tokensKey, placed && textKey, context.needs.spans ? key : undefined);
  return { text, tokens, unit: 'utf16', fields, annotations: [{ skip, spans }] };
};
