// Sends requests to the Hugging Face hub, with the endpoint, token and proxy that the environment names.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Dispatcher } from 'undici';
import { ToxspanError } from './errors.js';

const PUBLIC_HUB = 'https://huggingface.co';
const LOOKUP_SECONDS = 10;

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

/** Node's own fetch takes no notice of the proxy variables. Both drop the token on a redirect to another origin. */
export async function request(url: string, options: RequestInit = {}): Promise<Response> {
  const secret = token();
  if (/[^!-~]/.test(secret ?? '')) throw new ToxspanError('the Hugging Face token must be one word of ASCII');
  const headers = { 'Accept-Encoding': 'identity', ...(secret && { Authorization: `Bearer ${secret}` }) };
  const proxied = Object.keys(process.env).some((name) => /^(https?|all)_proxy$/i.test(name) && process.env[name]);
  if (!proxied) return fetch(url, { ...options, headers });
  const [undici, { getProxyForUrl }] = await Promise.all([import('undici'), import('proxy-from-env')]);
  const factory = (origin: string | URL): Dispatcher => {
    const uri = getProxyForUrl(String(origin));
    return uri ? new undici.ProxyAgent({ uri, proxyTunnel: false }) : new undici.Pool(origin);
  };
  const dispatcher = new undici.Agent({ factory });
  return undici.fetch(url, { ...(options as object), headers, dispatcher }) as unknown as Promise<Response>;
}

/** Asks for a file's commit, hash and size as Python's client does, which every mirror answers. */
export async function lookUp(url: string, redirects = 5): Promise<Response> {
  const patience = Math.min(Number(process.env.HF_HUB_ETAG_TIMEOUT) || LOOKUP_SECONDS, 600);
  const signal = AbortSignal.timeout(Math.ceil(patience * 1000));
  const response = await request(url, { method: 'HEAD', redirect: 'manual', signal });
  // A short or former name redirects within the hub. A redirect to storage already describes the file.
  const next = new URL(response.headers.get('Location') ?? url, url);
  const moved = next.href !== url && next.origin === new URL(url).origin;
  return moved && redirects > 0 ? lookUp(next.href, redirects - 1) : response;
}
