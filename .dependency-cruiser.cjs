// Holds the source to the folder table and the entry points of docs/architecture.md.

/** The folders of src, from the bottom up. Each may import only those before it. */
const FOLDERS = [
  'common',
  'spans',
  'kernels',
  'tagging',
  'preprocess',
  'crf',
  'biaffine',
  'metrics',
  'decoding',
  'backends',
  'steps',
  'layers',
  'pipeline',
  'datasets',
  'detector',
  'storage',
  'display',
  'moderation',
  'research',
  'cli',
];

/** They are data, which imports nothing. */
const WEIGHTS = '^src/detector/accurate\\.generated\\.cjs$';

const reaching = (name, entries, path) => ({
  name,
  severity: 'error',
  from: { path: `^src/(${entries})\\.ts$` },
  to: { path, reachable: true },
});

module.exports = {
  forbidden: [
    ...FOLDERS.map((folder, index) => ({
      name: `imports-of-${folder}`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^src/', pathNot: [`^src/(${FOLDERS.slice(0, index + 1).join('|')})/`, WEIGHTS] },
    })),
    reaching(
      'no-node-modules-in-browsers',
      'index|accurate|detect|neural|subwords|tfjs',
      `^(node:)?(${require('node:module').builtinModules.join('|')})$`,
    ),
    reaching(
      'no-optional-peers-in-the-core',
      'index|accurate|detect|neural|subwords',
      '@tensorflow|onnxruntime|@huggingface/hub',
    ),
    reaching('no-weights-outside-detect', 'index|accurate|neural|subwords|tfjs', '^src/detector/model.generated'),
    reaching('no-large-weights-outside-accurate', 'index|detect|neural|subwords|tfjs', '^src/detector/accurate'),
    reaching('no-engine-in-detect', 'detect', '^src/(backends|steps|pipeline|preprocess/subwords)/'),
    { name: 'no-circular', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules|\\.generated\\.cjs$' },
    exclude: { path: '^src/kernels/assembly' },
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
