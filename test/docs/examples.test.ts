// Runs the examples in the README and the docs: each ts block as a module, and each `npx toxspan` line.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sourceCommand } from '../cli/run.js';
import { need, root, scratchFolder } from '../support/environment.js';

const pages = ['README.md', 'CONTRIBUTING.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith('.md'),
);

/** It holds a copy of each folder that the code names. */
function enterScratchFolder(code) {
  const folder = scratchFolder();
  for (const name of ['examples', 'models'].filter((each) => code.includes(each)))
    cpSync(join(root, name), join(folder, name), { recursive: true });
  process.chdir(folder);
  onTestFinished(() => process.chdir(root));
}

/** `expression; // => value` becomes a check, with numbers taken to three decimals. */
function withChecks(code) {
  return `${code.replace(/^(.+); \/\/ => (.+)$/gm, 'expect(rounded($1)).toEqual($2);')}
    import { expect } from 'vitest';
    function rounded(value) {
      return JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'number' ? Number(item.toFixed(3)) : item)));
    }`;
}

describe.each(pages)('%s', (page) => {
  const text = readFileSync(join(root, page), 'utf8');
  const blocks = (language) => [
    ...text.matchAll(new RegExp(`^\`\`\`${language}(?: needs=(\\w+))?\n(.*?)^\`\`\``, 'gms')),
  ];

  test('links only to files that exist', () => {
    const targets = [...text.matchAll(/\]\((?!http|#)([^)#]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(root, dirname(page), target)))).toEqual([]);
  });

  for (const [index, [, kind, code]] of blocks('ts').entries()) {
    test(`example ${index + 1}`, async (context) => {
      if (kind)
        need(context, kind, process.env.TOXSPAN_REQUIRE?.includes(kind), `set TOXSPAN_REQUIRE=${kind} to run it`);
      const path = join(root, '.cache/examples', `${page.replace(/\W/g, '-')}-${index}.ts`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, withChecks(code));
      enterScratchFolder(code);
      await import(path);
    });
  }

  const commands = blocks('sh').flatMap(([, kind, code]) => (kind ? [] : (code.match(/^npx toxspan .*/gm) ?? [])));
  if (commands.length === 0) return;
  test('commands', () => {
    enterScratchFolder(commands.join());
    const script = `set -e; npx() { shift; "\${toxspan[@]}" "$@"; }; toxspan=("$@"); ${commands.join('\n')}`;
    execFileSync('bash', ['-c', script, 'bash', process.execPath, ...sourceCommand], { stdio: 'pipe' });
  });
});
