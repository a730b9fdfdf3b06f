// What tests need from outside the repository, and scratch folders.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Skips the test with the reason. Where TOXSPAN_REQUIRE lists the kind, as in CI, the test fails instead. */
export function need(context, kind: 'data' | 'native' | 'models' | 'package', present: boolean, reason: string) {
  if (present) return;
  if (process.env.TOXSPAN_REQUIRE?.split(',').includes(kind)) throw new Error(reason);
  context.skip(reason);
}

/** The path of a public data file, such as `semeval2021/tsd_test.csv`. Skips the test when it is absent. */
export function dataFile(context, name: string) {
  const path = join(process.env.TOXSPAN_DATA ?? join(root, '../shared/data'), name);
  need(context, 'data', existsSync(path), `needs ${name} in the folder that TOXSPAN_DATA names`);
  return path;
}

/** An empty folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'toxspan-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
