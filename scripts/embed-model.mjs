// Turns the detectors in models/ into modules, so that they load without a file system.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const source = (name) => new URL(`../src/detector/${name}`, import.meta.url);

function filesOf(model) {
  const read = (name) => readFileSync(new URL(`../models/${model}/${name}`, import.meta.url));
  const { checksums } = JSON.parse(read('detector.json'));
  return ['detector.json', ...Object.keys(checksums)].map((name) => [name, read(name)]);
}

/** The first line names what the module was made from, so that it is not made again. */
function embed(model, module, declaration, pack) {
  const files = filesOf(model);
  const hash = createHash('sha256').update(readFileSync(new URL(import.meta.url)));
  for (const [, bytes] of files) hash.update(bytes);
  const stamp = `// Made from models/${model}: ${hash.digest('hex')}\n`;
  if (existsSync(source(module)) && readFileSync(source(module)).indexOf(stamp) === 0) return;
  const texts = Object.fromEntries(files.map(([name, bytes]) => [name, pack(bytes).toString('base64')]));
  writeFileSync(source('draft.generated.txt'), `${stamp}${declaration} = ${JSON.stringify(texts)};\n`);
  // The package test builds while other tests import this module.
  renameSync(source('draft.generated.txt'), source(module));
}

// The fast detector opens synchronously, and a browser can unpack only asynchronously.
embed('embedded', 'model.generated.ts', 'export const MODEL_FILES: Record<string, string>', (bytes) => bytes);
// Plain CommonJS with its types beside it, so that no compiler has to read it.
embed('accurate', 'accurate.generated.cjs', 'exports.PACKED_FILES', gzipSync);
writeFileSync(source('accurate.generated.d.cts'), 'export const PACKED_FILES: Record<string, string>;\n');
