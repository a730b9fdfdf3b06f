// Refuses to write over a file that the command itself reads, under whatever name it is reached.
import { fstatSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { OptionError } from '../common/errors.js';
import { isFile } from './output.js';

/** What a saved model, a detector, a training run or a Hugging Face folder keeps, beside what a manifest lists. */
const MODEL_FILE =
  /^((toxspan|detector|\w*config|tokenizer|vocab|added_tokens|special_tokens_map)\.json|log\.jsonl|(words|vocab|merges)\.txt)$|\.(safetensors|onnx|bin|model)([._]\w+)*$/;
const MODEL_SUBFOLDER = /^(checkpoint-\d+|onnx)$/;

/** A path that cannot be looked at is reported by whoever opens it. */
function tried<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** The same for every name of one file or folder. `-` is standard input. */
function identity(path: string): string | undefined {
  const found = tried(() => (path === '-' ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true })));
  return found?.isFile() || found?.isDirectory() ? `${found.dev} ${found.ino}` : undefined;
}

const namesIn = (folder: string): string[] => tried(() => readdirSync(folder)) ?? [];

const withContents = (path: string): string[] => [path, ...namesIn(path).map((name) => join(path, name))];

function modelFiles(folder: string): string[] {
  const listed = ['toxspan.json', 'detector.json'].flatMap(
    (manifest) => tried(() => Object.keys(JSON.parse(readFileSync(join(folder, manifest), 'utf8')).checksums)) ?? [],
  );
  const names = namesIn(folder).filter((name) => MODEL_FILE.test(name) || MODEL_SUBFOLDER.test(name));
  return [folder, ...[...names, ...listed].flatMap((name) => withContents(join(folder, name)))];
}

/** Other files in a model's folder, such as an earlier report, may be replaced. An input may be a folder. */
export function refuseOverwriting(
  flag: string,
  output: string | undefined,
  { models = [], inputs = [] }: { models?: readonly string[]; inputs?: readonly (string | undefined)[] },
): void {
  if (!isFile(output)) return;
  const target = identity(output);
  const isTarget = (path: string): boolean => target !== undefined && identity(path) === target;
  const real = tried(() => realpathSync(output)) ?? output;
  // A new file under such a name would change what the folder is taken for.
  const takesName = (folder: string): boolean =>
    MODEL_FILE.test(basename(real)) && identity(folder) !== undefined && identity(folder) === identity(dirname(real));
  const model = models.find((folder) => takesName(folder) || modelFiles(folder).some(isTarget));
  if (model) throw new OptionError(`${flag} would overwrite ${output}, which belongs to the model in ${model}`);
  if (inputs.some((path) => path !== undefined && withContents(path).some(isTarget))) {
    throw new OptionError(`${flag} would overwrite ${output}, which is an input`);
  }
}

const isSame = (one: string, other: string): boolean =>
  identity(one) !== undefined && identity(one) === identity(other);

/** For an output that is the input itself: a function that refuses the first thing which would be lost. */
export function lossRefuser(input: string, output: string | undefined): ((what: string) => never) | undefined {
  if (!isFile(output) || !isSame(input, output)) return undefined;
  return (what) => {
    throw new OptionError(
      `--output would overwrite its input ${output}, and lose something (${what}); name another file`,
    );
  };
}

/** The name under which a folder that is read holds the output, if it does. */
export const nameWithin = (input: string, output: string | undefined): string | undefined =>
  isFile(output) ? namesIn(input).find((name) => isSame(join(input, name), output)) : undefined;

/** A pipe can be read only once. */
export const readsTwice = (input: string): boolean => input !== '-' && identity(input) !== undefined;
