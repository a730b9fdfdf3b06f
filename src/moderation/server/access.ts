// Who may score: the API keys, and the addresses that are safe without any.
import { createHash, timingSafeEqual } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { BlockList } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { OptionError, quote } from '../../common/errors.js';
import { Refusal } from './errors.js';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** An empty list is most likely a secret that failed to arrive, so it does not open the server to all. */
export function parseKeys(list: string | undefined): string[] {
  const keys = list?.match(/[^\s,]+/g) ?? [];
  if (list === undefined || keys.length > 0) return keys;
  throw new OptionError('TOXSPAN_API_KEYS is set, but holds no key; give keys between commas, or unset it');
}

/** The address to listen on. A name is looked up once, so that what is checked is what is used. */
export async function addressOf(host: string, beyondLoopback: boolean): Promise<string> {
  if (host.trim() === '') throw new OptionError('--host needs a name or an address');
  const { address, family } = await lookup(host.replace(/^\[(.+)\]$/, '$1')).catch(() => {
    throw new OptionError(`--host ${quote(host)} is not a known name or an address`);
  });
  if (beyondLoopback || LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4')) return address;
  throw new OptionError(
    `--host ${quote(host)} lets other machines in; set TOXSPAN_API_KEYS, or add --without-keys to serve anyone`,
  );
}

const digest = (key: string): Buffer => createHash('sha256').update(key).digest();

/** Digests have one length, and all are compared, so the time tells nothing of a key. */
export function needKey(keys: readonly string[]): MiddlewareHandler {
  const known = keys.map(digest);
  return (c, next) => {
    if (known.length === 0) return next();
    const key = c.req.query('key') || c.req.header('x-goog-api-key');
    if (!key) throw new Refusal(403, 'This needs an API key, in ?key= or the header X-Goog-Api-Key.');
    const given = digest(key);
    if (known.filter((own) => timingSafeEqual(own, given)).length === 0) throw new Refusal(400, 'API key not valid.');
    return next();
  };
}
