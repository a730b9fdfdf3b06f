// Fetches a model's file from the Hugging Face hub, into the cache that Hugging Face's Python tools use too.
import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, rm, symlink } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type * as Hub from '@huggingface/hub';
import { Presets, SingleBar } from 'cli-progress';
import { type Content, writeFileAtomic } from './atomic.js';
import { ToxspanError } from './errors.js';
import { requirePeer } from './peers.js';

const LOOKUP_SECONDS = 10;

/** The hub's address, and the token as the hub client takes it. */
function access(): { hubUrl: string; accessToken: string | undefined } {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  return { hubUrl: (HF_ENDPOINT || 'https://huggingface.co').replace(/\/$/, ''), accessToken: HF_TOKEN || undefined };
}

function isSet(variable: string): boolean {
  return /^(1|on|yes|true)$/i.test(process.env[variable] ?? '');
}

async function write(path: string, content: Content | AsyncIterable<Uint8Array>): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content as Content);
}

/**
 * Asks for a file's commit, hash and size as Python's client does, which every mirror answers. The JavaScript
 * client's own cache call records no branch, so it cannot work offline, and it logs to standard output.
 */
async function lookUp(url: string, redirects = 5): Promise<Response> {
  const { accessToken } = access();
  const patience = Math.min(Number(process.env.HF_HUB_ETAG_TIMEOUT) || LOOKUP_SECONDS, 600);
  const response = await fetch(url, {
    method: 'HEAD',
    redirect: 'manual',
    headers: { 'Accept-Encoding': 'identity', ...(accessToken && { Authorization: `Bearer ${accessToken}` }) },
    signal: AbortSignal.timeout(Math.ceil(patience * 1000)),
  });
  // A short or former name redirects within the hub. A redirect to storage already describes the file.
  const next = new URL(response.headers.get('Location') ?? url, url);
  const moved = next.href !== url && next.origin === new URL(url).origin;
  return moved && redirects > 0 ? lookUp(next.href, redirects - 1) : response;
}

async function* withProgress(blob: Blob, label: string): AsyncIterable<Uint8Array> {
  const shown = blob.size > 1e6 && !isSet('HF_HUB_DISABLE_PROGRESS_BARS');
  const format = `${label} {bar} {percentage}% of ${Math.round(blob.size / 1e6)} MB`;
  const options = { format, stream: process.stderr, barsize: 20, noTTYOutput: true, notTTYSchedule: 30_000 };
  const bar = shown ? new SingleBar(options, Presets.shades_classic) : undefined;
  let received = 0;
  bar?.start(blob.size, 0);
  try {
    for await (const chunk of blob.stream() as unknown as AsyncIterable<Uint8Array>) {
      received += chunk.length;
      bar?.update(received);
      yield chunk;
    }
  } finally {
    bar?.stop();
  }
  if (received !== blob.size) throw new Error(`only ${received} of ${blob.size} bytes arrived`);
}

/** The path of a hub model's file in the cache, downloaded if need be; undefined if the model has no such file. */
export async function hubFile(name: string, file: string): Promise<string | undefined> {
  const hub = requirePeer<typeof Hub>(`There is no folder ${name}, and the Hugging Face hub`, '@huggingface/hub');
  const folder = join(hub.getHFHubCachePath(), hub.getRepoFolderName({ type: 'model', name }));
  const branch = join(folder, 'refs', 'main');
  const known = existsSync(branch) ? (await readFile(branch, 'utf8')).trim() : undefined;
  const unavailable = (reason: string): ToxspanError =>
    new ToxspanError(known ? `cannot get ${file} of ${name}: ${reason}` : `there is no folder ${name}, and ${reason}`);
  const cached = (reason: string): string | undefined => {
    if (known && existsSync(join(folder, 'snapshots', known, file))) return join(folder, 'snapshots', known, file);
    if (known && existsSync(join(folder, '.no_exist', known, file))) return undefined;
    throw unavailable(reason);
  };
  if (isSet('HF_HUB_OFFLINE')) return cached('it is not in the cache, while HF_HUB_OFFLINE is set');

  const { hubUrl } = access();
  const url = `${hubUrl}/${name}/resolve/main/${file.split('/').map(encodeURIComponent).join('/')}`;
  const response = await lookUp(url).catch(() => undefined);
  if (!response) return cached(`${hubUrl} cannot be reached`);
  const { status, headers } = response;
  // These two become file names.
  const commit = headers.get('X-Repo-Commit')?.match(/^\w+$/)?.[0] ?? known;
  const etag = (headers.get('X-Linked-Etag') ?? headers.get('ETag'))?.match(/^(?:W\/)?"?([\w-]+)"?$/)?.[1];
  if (status === 404 && commit && headers.get('X-Error-Code') !== 'RepoNotFound') {
    await write(join(folder, '.no_exist', commit, file), '');
    return undefined;
  }
  if (status >= 400) {
    const hint = [401, 403, 404].includes(status) ? '; check the name, and set HF_TOKEN for a private model' : '';
    return cached(`${hubUrl} answers ${status} for it${hint}`);
  }
  const size = Number(headers.get('X-Linked-Size') ?? headers.get('Content-Length') ?? Number.NaN);
  if (!commit || !etag || Number.isNaN(size)) return cached(`${hubUrl} does not answer as a model hub does`);

  const pointer = join(folder, 'snapshots', commit, file);
  const blob = join(folder, 'blobs', etag);
  if (!existsSync(pointer)) {
    try {
      if (!existsSync(blob)) {
        const content = await hub.downloadFile({
          ...access(),
          repo: name,
          path: file,
          downloadInfo: { url, etag, size },
        });
        await write(blob, withProgress(content as Blob, `${name}/${file}`));
      }
    } catch (error) {
      throw new ToxspanError(`the download of ${url} failed: ${(error as Error).message ?? error}`, { cause: error });
    }
    await mkdir(dirname(pointer), { recursive: true });
    await rm(pointer, { force: true });
    // Windows allows links only to some users.
    await symlink(relative(dirname(pointer), blob), pointer).catch(() => copyFile(blob, pointer));
  }
  if (commit !== known) await write(branch, commit);
  return pointer;
}
