// The names under which tokens carry their attributes.

/** A CoNLL column's number stands for the name that its field has: 2 is `column_2`. */
export const attributeName = (column: string | number): string =>
  /^\d+$/.test(`${column}`) ? `column_${Number(column)}` : `${column}`;

/** The column's number from 1, if the attribute is named for one. */
export const columnNumber = (name: string): number | undefined => Number(/^column_(\d+)$/.exec(name)?.[1]) || undefined;

/** The column as a user writes it. */
export const columnLabel = (name: string): string => `${columnNumber(name) ?? name}`;
