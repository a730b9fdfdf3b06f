// Generates the API reference, and holds docs/api.md to the names that it finds.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Application, ReflectionKind } from 'typedoc';
import { expect, test } from 'vitest';
import { root, scratchFolder } from '../support/environment.js';

const INTRODUCTION = `# API

\`npm run docs\`, in a clone, writes the full reference to \`api/index.html\`. This page lists every public name. A test
writes it: CONTRIBUTING.md in a clone says how.
`;

const TYPES = ReflectionKind.Interface | ReflectionKind.TypeAlias;

function describeModule(module) {
  const isType = (child) => (child.isReference() ? child.getTargetReflectionDeep() : child).kindOf(TYPES);
  const groups = {
    Values: module.children.filter((child) => !isType(child)),
    Types: module.children.filter(isType),
  };
  const paragraphs = Object.entries(groups)
    .filter(([, children]) => children.length > 0)
    .map(([title, children]) => [title, children.map(({ name }) => name).sort()])
    .map(([title, names]) => `**${title}:** \`${names.join('`, `')}\``.replace(/(.{1,120})(?: |$)/g, '$1\n'));
  return [`## \`${`toxspan/${module.name}`.replace('/index', '')}\`\n`, ...paragraphs].join('\n');
}

test('the reference generates without a warning, and docs/api.md lists its names', { timeout: 300_000 }, async () => {
  const typedoc = await Application.bootstrapWithPlugins({ options: join(root, 'typedoc.json'), logLevel: 'Warn' });
  const project = await typedoc.convert();
  typedoc.validate(project);
  const folder = scratchFolder();
  await typedoc.generateDocs(project, folder);
  expect(typedoc.logger).toMatchObject({ errorCount: 0, warningCount: 0 });
  expect(existsSync(join(folder, 'classes/index.Crf.html'))).toBe(true);

  const modules = project.children.toSorted((a, b) => Number(b.name === 'index') - Number(a.name === 'index'));
  await expect([INTRODUCTION, ...modules.map(describeModule)].join('\n')).toMatchFileSnapshot(
    join(root, 'docs/api.md'),
  );
});
