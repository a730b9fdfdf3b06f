// Generates the API reference, and holds the public names to the list beside this file.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Application } from 'typedoc';
import { beforeAll, expect, test } from 'vitest';
import { root } from '../support/environment.js';

let typedoc: Application;
let modules = [];
let page = '';

beforeAll(async () => {
  const out = mkdtempSync(join(tmpdir(), 'toxspan-'));
  typedoc = await Application.bootstrapWithPlugins({ options: join(root, 'typedoc.json'), logLevel: 'Warn', out });
  const project = await typedoc.convert();
  typedoc.validate(project);
  await typedoc.generateOutputs(project);
  modules = project.children;
  page = readFileSync(join(out, 'index.md'), 'utf8');
  rmSync(out, { recursive: true });
});

test('every export has a comment, and names only types that are exported', () => {
  expect(typedoc.logger).toMatchObject({ errorCount: 0, warningCount: 0 });
});

test('every option has a comment, and the reference shows it', () => {
  const types = modules
    .flatMap(({ children }) => children)
    .filter(({ name }) => /Options$|Settings$|^GridRun$/.test(name));
  const options = types.flatMap(({ children = [] }) => children);
  const bare = options.filter(({ comment, signatures }) => !comment && !signatures?.[0].comment);
  expect(options.length).toBeGreaterThan(100);
  expect(bare.map((option) => option.getFullName())).toEqual([]);
  expect(page).toMatch(/`batchSize\?` \| `number` \| .*8 if left out/);
});

test('the public names are the listed ones', async () => {
  const names = modules.flatMap(({ name, children }) => children.map((child) => `${name} ${child.name}\n`));
  await expect(names.sort().join('')).toMatchFileSnapshot('public-names.txt');
});
