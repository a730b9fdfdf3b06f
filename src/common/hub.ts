// Fetches a model's file from the Hugging Face hub, into the cache that Hugging Face's Python tools use too.
// The JavaScript client gives the cache's paths. Its own download into the cache records no branch and names a snapshot
// by each file's last commit, so neither Python nor an offline run would find the files; it also logs to standard output.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { getHFHubCachePath, getRepoFolderName } from '@huggingface/hub';
import { type Content, writeFileAtomic } from './atomic.js';
import { download } from './download.js';
import { ToxspanError } from './errors.js';
import { endpoint, expandPath, hubOptions, isSet, lookUp } from './hub-client.js';
import { startProgress } from './progress.js';

/** A model's config, tokenizer and weights. */
const PARTS = [/^config\.json$/, /^(tokenizer\.json|vocab\.txt)$/, /\.(safetensors|onnx)$/];

async function write(path: string, content: Content): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content);
}

async function* withProgress(url: string, size: number, name: string): AsyncIterable<Uint8Array> {
  const shown = size > 1e6 && !isSet('HF_HUB_DISABLE_PROGRESS_BARS');
  if (shown) process.stderr.write(`Downloading ${name}, ${Math.round(size / 1e6)} MB\n`);
  const bar = shown ? startProgress('Downloading', size) : undefined;
  let received = 0;
  try {
    for await (const chunk of download(url, hubOptions('HF_HUB_DOWNLOAD_TIMEOUT'))) {
      received += chunk.length;
      if (received > size) throw new Error(`more than its ${size} bytes arrived`);
      bar?.update(received);
      yield chunk;
    }
  } finally {
    bar?.stop();
  }
  if (received < size) throw new Error(`only ${received} of ${size} bytes arrived`);
}

/** Python fetches only the files that it needs, and leaves no trace of most that a model lacks. */
async function holdsWholeModel(snapshot: string): Promise<boolean> {
  const names = await readdir(snapshot, { recursive: true }).catch(() => []);
  return PARTS.every((part) => names.some((name) => part.test(name)));
}

/** The path of a hub model's file in the cache, downloaded if need be; undefined if the model has no such file. */
export async function hubFile(name: string, file: string): Promise<string | undefined> {
  const folder = join(expandPath(getHFHubCachePath()), getRepoFolderName({ type: 'model', name }));
  const branch = join(folder, 'refs', 'main');
  const known = existsSync(branch) ? (await readFile(branch, 'utf8')).trim() : undefined;
  const saved = known && join(folder, 'snapshots', known, file);
  const has = saved !== undefined && existsSync(saved);
  // Python trusts .no_exist without asking the hub again, so it is read here and never written.
  const lacks = async (commit: string): Promise<boolean> =>
    existsSync(join(folder, '.no_exist', commit, file)) || holdsWholeModel(join(folder, 'snapshots', commit));
  const answers = has || (known && (await lacks(known)));
  const cached = (reason: string, absent = false): string | undefined => {
    if (!known) throw new ToxspanError(`there is no folder ${name}, nor did the Hugging Face hub give it: ${reason}`);
    if (answers || absent) return has ? saved : undefined;
    throw new ToxspanError(`cannot get ${file} of ${name}: ${reason}`);
  };
  const offline = ['HF_HUB_OFFLINE', 'TRANSFORMERS_OFFLINE'].find((variable) => process.env[variable]);
  if (offline && isSet(offline)) return cached(`it is not in the cache, while ${offline} is set`);

  const hub = endpoint();
  const url = `${hub}/${name}/resolve/main/${file.split('/').map(encodeURIComponent).join('/')}`;
  // Where the cache can answer, a hub that is down is not waited for.
  const options = { ...hubOptions('HF_HUB_ETAG_TIMEOUT'), ...(answers && { retries: 0 }) };
  const response = await lookUp(url, options).catch((error: Error) => error);
  if (response instanceof Error) return cached(`${hub} cannot be reached (${response.message})`);
  const { status, headers } = response;
  const code = headers.get('X-Error-Code');
  if (code === 'EntryNotFound') return undefined;
  if (status >= 400) {
    const hint = [401, 403, 404].includes(status) ? '; check the name, and set HF_TOKEN for a private model' : '';
    // A mirror may not say what it is that it lacks.
    return cached(`${hub} answers ${status} for it${hint}`, status === 404 && !code);
  }
  // These two become file names.
  const commit = headers.get('X-Repo-Commit')?.match(/^\w+$/)?.[0] ?? known;
  const etag = (headers.get('X-Linked-Etag') ?? headers.get('ETag'))?.match(/^(?:W\/)?"?([\w-]+)"?$/)?.[1];
  const size = Number(headers.get('X-Linked-Size') ?? headers.get('Content-Length') ?? Number.NaN);
  if (!commit || !etag || Number.isNaN(size)) return cached(`${hub} does not answer as a model hub does`);

  const pointer = join(folder, 'snapshots', commit, file);
  const blob = join(folder, 'blobs', etag);
  if (!existsSync(pointer)) {
    try {
      if (!existsSync(blob)) await write(blob, withProgress(url, size, `${name}/${file}`));
    } catch (error) {
      throw new ToxspanError(`the download of ${url} failed: ${(error as Error).message}`, { cause: error });
    }
    await mkdir(dirname(pointer), { recursive: true });
    // Windows allows links only to some users. Another thread may have made the link meanwhile.
    await symlink(relative(dirname(pointer), blob), pointer).catch(async () => {
      if (existsSync(pointer)) return;
      await rm(pointer, { force: true });
      await copyFile(blob, pointer);
    });
  }
  if (commit !== known) await write(branch, commit);
  return pointer;
}
