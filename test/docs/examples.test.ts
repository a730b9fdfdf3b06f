// Runs the examples in the README and the docs: each ts block as a module, and each page's sh blocks in one shell.
// test/moderation/server/serve.test.ts runs those that call the server.
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { needWebGpu } from '../backends/each-backend.js';
import { startRedis } from '../moderation/queue/redis.js';
import { writeData } from '../research/experiments/data.js';
import { needPeer } from '../steps/encoders/transformer/support.js';
import { commandFolder } from '../support/command.js';
import { need, root, scratchFolder } from '../support/environment.js';
import { blocksOf, brokenLinks, pagesOf } from './pages.js';
import { runShell, smallCommand } from './small.js';

vi.mock('../../src/datasets/public/download.js', async (real) => ({
  ...(await real()),
  fetchData: async () => writeData(scratchFolder()),
}));

const outdir = commandFolder(root);
const command = await smallCommand(outdir);
afterAll(() => rmSync(outdir, { recursive: true }));

/** It holds a copy of each folder that the code names. A tiny classifier stands for `ner-onnx`. */
function folderFor(code) {
  const folder = scratchFolder();
  for (const name of ['examples', 'models'].filter((each) => code.includes(`${each}/`)))
    cpSync(join(root, name), join(folder, name), { recursive: true });
  if (code.includes('ner-onnx/'))
    cpSync(join(root, 'test/storage/huggingface/fixtures/classifier'), join(folder, 'ner-onnx'), { recursive: true });
  return folder;
}

const required = (kind) => (context) =>
  need(context, kind, process.env.TOXSPAN_REQUIRE?.includes(kind), `set TOXSPAN_REQUIRE=${kind} to run it`);

/** Each skips the test, or gives the variables that the block needs. Blocks that need `data` get made-up data. */
const PROVIDERS = {
  models: required('models'),
  native: needWebGpu,
  onnx: (context) => needPeer(context, 'onnx'),
  redis: async (context) => ({ TOXSPAN_REDIS: (await startRedis(context)).url }),
};

/** `expression; // => value` becomes a check, with numbers taken to three decimals. */
function withChecks(code) {
  return `${code.replace(/^(.+); \/\/ => (.+)$/gm, 'expect(rounded($1)).toEqual($2);')}
    import { expect } from 'vitest';
    function rounded(value) {
      return JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'number' ? Number(item.toFixed(3)) : item)));
    }`;
}

describe.each([...pagesOf(root), 'CONTRIBUTING.md'])('%s', (page) => {
  const blocks = (wanted) => blocksOf(join(root, page)).filter(({ language }) => language === wanted);

  test('links only to files and headings that exist', () => expect(brokenLinks(root, page)).toEqual([]));

  for (const [index, { needs, code }] of blocks('ts').entries()) {
    test(`example ${index + 1}`, async (context) => {
      await PROVIDERS[needs]?.(context);
      const path = join(root, '.cache/examples', `${page.replace(/\W/g, '-')}-${index}.ts`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, withChecks(code));
      process.chdir(folderFor(code));
      onTestFinished(() => process.chdir(root));
      await import(path);
    });
  }

  // CONTRIBUTING.md's commands are those that run the tests.
  const shell = page === 'CONTRIBUTING.md' ? [] : blocks('sh').filter(({ needs }) => needs !== 'server');
  const kindOf = ({ needs }) => (needs in PROVIDERS ? needs : 'nothing');
  test.for([...new Set(shell.map(kindOf))])('the commands that need %s', async (kind, context) => {
    const env = await PROVIDERS[kind]?.(context);
    const script = shell.flatMap((block) => (kindOf(block) === kind ? block.code : [])).join('');
    await runShell(script, { command, cwd: folderFor(script), env });
  });
});

test('the Python that converts a model runs', async (context) => {
  required('clients')(context);
  const [{ code }] = blocksOf(join(root, 'docs/transformers.md')).filter(({ language }) => language === 'python');
  const cwd = scratchFolder();
  await runShell(`"\${PYTHON:-python3}" - <<'END'\n${code}END`, { command, cwd });
  expect(existsSync(join(cwd, 'converted/model.safetensors'))).toBe(true);
});

test('train-detector runs with all its options', async () => {
  const script = `
    npx toxspan train --train examples/comments.csv --epochs 1 --out teacher
    npx toxspan train-detector --train examples/moderated.csv --encoder google-bert/bert-base-cased --sample 1 \\
      --backend plain --threads 2 --teacher teacher --vectors .cache/glove-100d.txt --epochs 1 --seed 2 --out both
    npx toxspan train-detector --init both/fast --train examples/moderated.csv --epochs 1 --overwrite --out more
    npx toxspan detect --model both --threads 2 --format jsonl "a fool"`;
  const { stdout } = await runShell(script, { command, cwd: folderFor(script) });
  expect(JSON.parse(stdout.trim().split('\n').at(-1))).toMatchObject({
    text: 'a fool',
    attributes: { toxicity: expect.any(Number) },
  });
});

test.for([
  ['npx toxspan convert --help\n# => no such words', /lacks no such words/],
  ['touch empty.txt; npx toxspan detect --input empty.txt --format jsonl', /nothing came of/],
])('a shell block fails for a wrong or missing result: %s', async ([script, message]) => {
  await expect(runShell(script, { command, cwd: scratchFolder() })).rejects.toMatchObject({
    stderr: expect.stringMatching(message),
  });
});
