// Sends requests to the Hugging Face hub, with the endpoint, token and time limits that the environment names.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Response } from 'undici';
import { head, type RequestOptions } from './download.js';
import { ToxspanError } from './errors.js';

const PUBLIC_HUB = 'https://huggingface.co';

export const endpoint = (): string => (process.env.HF_ENDPOINT || PUBLIC_HUB).replace(/\/+$/, '');

export const isSet = (variable: string): boolean => /^(1|on|yes|true)$/i.test(process.env[variable] ?? '');

/** Expands `~` and `$NAME` as Python's client does, since an .env file or a Dockerfile leaves them as they are. */
export function expandPath(path: string): string {
  return path
    .replace(/^~(?=$|[\\/])/, () => homedir())
    .replace(/\$(\w+)|\$\{(\w+)\}/g, (whole, bare, braced) => process.env[bare ?? braced] ?? whole);
}

/** A token that a variable names is meant for the endpoint in use. That of `hf auth login` is kept from mirrors. */
function token(): string | undefined {
  if (isSet('HF_HUB_DISABLE_IMPLICIT_TOKEN')) return undefined;
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME } = process.env;
  const given = (HF_TOKEN || HUGGING_FACE_HUB_TOKEN)?.trim();
  if (given || (!HF_TOKEN_PATH && endpoint() !== PUBLIC_HUB)) return given;
  const path = expandPath(HF_TOKEN_PATH || join(HF_HOME || join(XDG_CACHE_HOME || '~/.cache', 'huggingface'), 'token'));
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

/** The token, and the seconds that the variable `timeout` allows. */
export function hubOptions(timeout: 'HF_HUB_ETAG_TIMEOUT' | 'HF_HUB_DOWNLOAD_TIMEOUT'): RequestOptions {
  const secret = token();
  if (/[^!-~]/.test(secret ?? '')) throw new ToxspanError('the Hugging Face token must be one word of ASCII');
  const seconds = Number(process.env[timeout]);
  return {
    headers: secret ? { Authorization: `Bearer ${secret}` } : {},
    seconds: seconds > 0 ? Math.min(seconds, 3600) : undefined,
  };
}

/** Asks for a file's commit, hash and size as Python's client does, which every mirror answers. */
export async function lookUp(url: string, options: RequestOptions, redirects = 5): Promise<Response> {
  const response = await head(url, options);
  // A short or former name redirects within the hub. A redirect to storage already describes the file.
  const next = new URL(response.headers.get('Location') ?? url, url);
  const moved = next.href !== url && next.origin === new URL(url).origin;
  return moved && redirects > 0 ? lookUp(next.href, options, redirects - 1) : response;
}
