// Choices that depend only on a text, so that they are the same in every run and in any order.
import crc32 from 'crc-32';
import type { Parts } from '../../../datasets/public/civil.js';
import { hashOf } from '../../../datasets/public/ratings.js';

export type Part = keyof Parts<unknown>;

export const pick = <T>(items: readonly T[], seed: string): T => items[hashOf(seed) % items.length];

/** For a source that has no parts of its own: a twentieth each for dev and test. */
export const partOf = (text: string): Part => (['dev', 'test'] as const)[hashOf(text) % 20] ?? 'train';

export const byText = ({ text }: Record<string, string>): Part => partOf(text);

/** At most `count` of the rows, evenly drawn. A smaller sample is part of a larger one. */
export function sample<T extends { text: string }>(rows: readonly T[], count: number): T[] {
  if (rows.length <= count) return [...rows];
  // Not `hashOf`, since that has already chosen the part.
  return rows
    .map((row) => ({ row, rank: crc32.str(row.text, 1) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, count)
    .map(({ row }) => row);
}
