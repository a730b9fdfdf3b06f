// Gives tokens the feature columns that are asked for, from a record's lists of one value a token.
import { OptionError, quote, ToxspanError } from '../common/errors.js';
import { attributeName, columnLabel } from '../spans/attributes.js';
import { matchingNames } from './columns.js';
import type { DatasetRow, ReadOptions } from './types.js';

/** The attributes that `featureColumns` names. */
export function wantedAttributes({ featureColumns }: ReadOptions): string[] {
  const columns = featureColumns?.split(',').map((column) => column.trim()) ?? [];
  if (columns.every((column) => /[^0]/.test(column))) return columns.map(attributeName);
  throw new OptionError(
    `--feature-columns (featureColumns) must be numbers from 1 or names, such as 2,3, but is ${quote(featureColumns)}`,
  );
}

export function addAttributes(row: DatasetRow, names: readonly string[]): DatasetRow {
  const { text, tokens, fields = {} } = row;
  for (const name of text.trim() ? names : []) {
    if (tokens?.every(({ attributes }) => attributes?.[name] != null)) continue;
    const values = fields[matchingNames(Object.keys(fields), name)[0] ?? name];
    if (!tokens || !Array.isArray(values)) {
      const lists = Object.keys(fields).filter((key) => Array.isArray(fields[key]));
      const beside =
        lists.length > 0
          ? `only the column${lists.length > 1 ? 's' : ''} ${lists.map(columnLabel).join(', ')}`
          : 'no column';
      const found = tokens ? `beside its tokens and tags the row has ${beside}` : 'the row has no tokens';
      throw new ToxspanError(`the feature column ${columnLabel(name)} is needed, but ${found}`);
    }
    if (values.length !== tokens.length) {
      throw new ToxspanError(`there are ${tokens.length} tokens, but ${values.length} values of ${quote(name)}`);
    }
    for (const [at, token] of tokens.entries()) token.attributes = { ...token.attributes, [name]: `${values[at]}` };
  }
  return row;
}
