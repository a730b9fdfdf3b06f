// Works out whose code and data the package carries, and holds NOTICES.md to that. `vitest -u` writes the file anew.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { root } from '../support/environment.js';

const read = (...path) => readFileSync(join(root, ...path), 'utf8');

const INTRODUCTION = `# Notices

toxspan is under the [MIT licence](LICENSE). This page lists the work of others that is copied into the package, with its
licences. Dependencies that npm installs bring their own.

The models were trained on public data that other people wrote and labelled. [The model card](docs/model-card.md) gives each
source with its licence and credit. Two of them are under CC BY-SA 4.0: ToLD-Br (Leite et al. 2020) and BEEP! (Moon, Cho
and Lee 2020). The accurate detector's encoder is Sentence Transformers' \`paraphrase-multilingual-MiniLM-L12-v2\`
(Apache-2.0), with a smaller vocabulary and fine-tuned.
`;

/** What no bundler reports. */
const BY_OTHER_WAYS = {
  assemblyscript: 'The WebAssembly kernels hold its stub runtime, and constants and built-ins of its standard library.',
  esbuild: 'The build and the pages hold the small helper functions that it writes.',
  sucrase: 'The CommonJS build holds the small helper functions that it writes.',
};

/** The packages of which some code ends up in a bundle of these files. */
async function bundledBy(entryPoints, options) {
  const { metafile } = await build({
    entryPoints,
    absWorkingDir: root,
    bundle: true,
    write: false,
    metafile: true,
    outdir: 'unused',
    format: 'esm',
    logLevel: 'error',
    ...options,
  });
  return Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .flatMap(
      ([path, { bytesInOutput }]) =>
        (bytesInOutput > 0 && /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1]) || [],
    );
}

function section(name, use) {
  const folder = join('node_modules', name);
  const { license, author } = JSON.parse(read(folder, 'package.json'));
  const files = readdirSync(join(root, folder)).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
  const texts = files.sort().map(
    (file) =>
      `\`\`\`text\n${read(folder, file)
        .replace(/[ \t\r]+$/gm, '')
        .replace(/^\n+|\n+$/g, '')}\n\`\`\``,
  );
  const by = (author?.name ?? author)?.replace(/ [<(].*/, '');
  const credit = `Its package holds no licence text, and names ${by ? `${by} as its` : 'no'} author.`;
  return `${[`## ${name}`, `${use} Its licence is ${license}.`, ...(texts.length > 0 ? texts : [credit])].join('\n\n')}\n`;
}

test('NOTICES.md has the licence of every package that is bundled', async () => {
  const { dependencies, peerDependencies } = JSON.parse(read('package.json'));
  const sources = readdirSync(join(root, 'src'), { recursive: true }).map(
    (path) => `src/${path.replaceAll('\\', '/')}`,
  );
  const named = (pattern) => sources.filter((path) => pattern.test(path));
  const generated = ['*.generated.js', '*.generated.cjs'];
  // tsup leaves dependencies and peers out, and bundles all else.
  const external = [...generated, ...Object.keys({ ...dependencies, ...peerDependencies })];
  const inBuild = await bundledBy(named(/^src\/(?:\w+|.*program)\.ts$/), {
    platform: 'node',
    splitting: true,
    external,
  });
  const inThread = await bundledBy(named(/detector-program\.ts$/), { platform: 'node' });
  const inPages = await bundledBy(named(/\/browser\/[^/]+\.(?:ts|css)$/), { splitting: true, external: generated });
  expect(inPages).toContain('confusables');
  const uses = {
    ...Object.fromEntries(
      inPages.map((name) => [name, 'The scripts of the pages that the command line writes hold its code.']),
    ),
    ...Object.fromEntries([...inBuild, ...inThread].map((name) => [name, 'The build holds its code.'])),
    ...BY_OTHER_WAYS,
  };
  const sections = Object.keys(uses)
    .sort()
    .map((name) => section(name, uses[name]));
  await expect([INTRODUCTION, ...sections].join('\n')).toMatchFileSnapshot(join(root, 'NOTICES.md'));
});
