// Keeps CSV cells from running as formulas in a spreadsheet, in a way that can be undone exactly.
//
// A cell that would run gets an apostrophe in front. The row's offsets count that apostrophe, so any other reader finds
// the same words. The row is marked by a space before the closing bracket of its offsets, which JSON and Python ignore;
// unmarked rows, such as other people's, are never changed.

/** A cell that matches still does with one more apostrophe, which is what makes the guard reversible. */
const FORMULA = /^'*[\t\r]|^['\s]*[=+\-@＝＋－＠]/;

export const guard = (cell: string): string => (FORMULA.test(cell) ? `'${cell}` : cell);

export const unguard = (cell: string): string => (cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell);

export const markGuarded = (offsets: string): string => `${offsets.slice(0, -1)} ]`;

export const isMarked = (offsets: string): boolean => /^\[(?:\d[\d, ]*)? \]$/.test(offsets);
