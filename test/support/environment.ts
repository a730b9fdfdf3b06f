// What tests need from outside the repository, and scratch folders.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));

type Kind = 'data' | 'native' | 'models' | 'package' | 'browser' | 'redis' | 'clients';

/** Skips the test with the reason. Where TOXSPAN_REQUIRE lists the kind, as in CI, the test fails instead. */
export function need(context, kind: Kind, present: boolean, reason: string) {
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

/** The full path of the first of these programs that is on PATH. */
export function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The path of a Redis or Valkey server, for the test to start. Skips the test when there is none. */
export function redisServer(context) {
  const path = findProgram('redis-server', 'valkey-server');
  need(context, 'redis', path !== undefined, 'needs redis-server or valkey-server on PATH');
  return path;
}

/** An empty folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'toxspan-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
