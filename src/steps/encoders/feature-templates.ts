// Features as data: templates over the tokens' words, their attributes and gazetteers.
import * as v from 'valibot';
import { OptionError, quote, ToxspanError } from '../../common/errors.js';
import { size } from '../../common/schema.js';
import { attributeName, columnLabel } from '../../spans/attributes.js';
import type { Token } from '../../spans/types.js';
import { gazetteer } from './gazetteer.js';

export const TemplateOptions = v.object({
  columns: v.optional(v.array(v.union([size, v.pipe(v.string(), v.nonEmpty('must have a name'))])), []),
  templates: v.optional(v.array(v.string()), []),
  gazetteers: v.optional(v.record(v.string(), v.array(v.string())), {}),
});

type Options = v.InferOutput<typeof TemplateOptions>;

export interface Template {
  /** Reads like `2[-1]|2[0]`. Its hash sets the template's features apart from the others'. */
  name: string;
  parts: { source: string; offset: number }[];
}

export interface Templates {
  list: Template[];
  /** By each source that the templates read, its value for each token. */
  valuesOf(tokens: readonly Token[]): Map<string, string[]>;
}

const WORD = 'text';

/** Those of CRFsuite's chunking example. The single words are among the standard features. */
const COLUMN_OFFSETS = [
  [-2],
  [-1],
  [0],
  [1],
  [2],
  [-2, -1],
  [-1, 0],
  [0, 1],
  [1, 2],
  [-2, -1, 0],
  [-1, 0, 1],
  [0, 1, 2],
];
const WORD_OFFSETS = [
  [-1, 0],
  [0, 1],
];
const GAZETTEER_OFFSETS = [[-1], [0], [1]];

function parseTemplate(written: string): Template['parts'] {
  return written.split('|').map((part) => {
    const [, source, offset] = /^([^[\]]+)\[\s*([-+]?\d{1,3})\s*\]$/.exec(part.trim()) ?? [];
    if (source) return { source: attributeName(source.trim()), offset: Number(offset) };
    throw new OptionError(
      `hashedFeatures: the template ${quote(written)} must be columns with offsets, such as "2[-1]|text[0]"`,
    );
  });
}

function listTemplates({ columns, templates, gazetteers }: Options): Template[] {
  const over = (source: string, offsets: number[][]): Template['parts'][] =>
    offsets.map((some) => some.map((offset) => ({ source, offset })));
  const all = [
    ...columns.flatMap((column) => over(attributeName(column), COLUMN_OFFSETS)),
    ...(columns.length > 0 ? over(WORD, WORD_OFFSETS) : []),
    ...Object.keys(gazetteers).flatMap((name) => over(name, GAZETTEER_OFFSETS)),
    ...templates.map(parseTemplate),
  ];
  const nameOf = (parts: Template['parts']): string =>
    parts.map(({ source, offset }) => `${columnLabel(source)}[${offset}]`).join('|');
  return Array.from(new Map(all.map((parts) => [nameOf(parts), parts])), ([name, parts]) => ({ name, parts }));
}

const sourcesOf = (list: Template[]): string[] => [
  ...new Set(list.flatMap(({ parts }) => parts.map(({ source }) => source))),
];

/** The columns that tokens must bring for steps with these configs, as a user writes them. */
export function neededColumns(configs: readonly object[]): string[] {
  const names = configs.flatMap((config) => {
    const { success, output } = v.safeParse(TemplateOptions, config);
    if (!success) return [];
    return sourcesOf(listTemplates(output)).filter((name) => name !== WORD && !Object.hasOwn(output.gazetteers, name));
  });
  return [...new Set(names.map(columnLabel))];
}

function attributeOf({ text, attributes }: Token, name: string): string {
  const value: unknown = attributes?.[name];
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return `${value}`;
  throw new ToxspanError(
    `the model needs the feature column ${columnLabel(name)}, which the token ${quote(text)} lacks; ` +
      `read a file that has that column (featureColumns), or give each token attributes.${name}`,
  );
}

export function compileTemplates(options: Options): Templates {
  const taken = [WORD, ...options.columns];
  const odd = Object.keys(options.gazetteers).find((name) => taken.includes(name) || !/^\p{L}[^[\]|]*$/u.test(name));
  if (odd !== undefined) {
    throw new OptionError(`hashedFeatures: a gazetteer's name must be a word that no column has, but is ${quote(odd)}`);
  }
  const list = listTemplates(options);
  const sources = sourcesOf(list);
  const finders = new Map(Object.entries(options.gazetteers).map(([name, entries]) => [name, gazetteer(entries)]));
  const read = (source: string, tokens: readonly Token[]): string[] =>
    finders.get(source)?.(tokens) ??
    tokens.map((token) => (source === WORD ? token.text.toLowerCase() : attributeOf(token, source)));
  return { list, valuesOf: (tokens) => new Map(sources.map((source) => [source, read(source, tokens)])) };
}
