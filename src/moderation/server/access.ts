// Who may score: the API keys, the addresses that are safe without any, and the web pages that may call.
import { createHash, timingSafeEqual } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { BlockList, isIP } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { OptionError, quote } from '../../common/errors.js';
import { Refusal } from './errors.js';

export const KEY_HEADER = 'x-goog-api-key';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const unbracketed = (host: string): string => host.replace(/^\[(.+)\]$/, '$1');

export function isLoopback(address: string): boolean {
  const family = isIP(address);
  return family > 0 && LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4');
}

/** An empty list is most likely a secret that failed to arrive, so it does not open the server to all. */
export function parseKeys(list: string | undefined): string[] {
  const keys = list?.match(/[^\s,]+/g) ?? [];
  if (list === undefined || keys.length > 0) return keys;
  throw new OptionError('TOXSPAN_API_KEYS is set, but holds no key; give keys between commas, or unset it');
}

/** The address to listen on. A name is looked up once, so that what is checked is what is used. */
export async function addressOf(host: string, beyondLoopback: boolean): Promise<string> {
  if (host.trim() === '') throw new OptionError('--host needs a name or an address');
  const { address } = await lookup(unbracketed(host)).catch(() => {
    throw new OptionError(`--host ${quote(host)} is not a known name or an address`);
  });
  if (beyondLoopback || isLoopback(address)) return address;
  throw new OptionError(
    `--host ${quote(host)} lets other machines in; set TOXSPAN_API_KEYS, or add --without-keys to serve anyone`,
  );
}

const digest = (key: string): Buffer => createHash('sha256').update(key).digest();

/** Its result says why a key will not do. Digests have one length, and all are compared, so the time tells nothing. */
export function keyChecker(keys: readonly string[]): (key: string | undefined) => Refusal | undefined {
  const known = keys.map(digest);
  return (key) => {
    if (known.length === 0) return undefined;
    if (!key) return new Refusal(403, 'This needs an API key, in ?key= or the header X-Goog-Api-Key.');
    const given = digest(key);
    const matches = known.filter((own) => timingSafeEqual(own, given));
    return matches.length > 0 ? undefined : new Refusal(400, 'API key not valid.');
  };
}

export interface Places {
  /** The origins whose pages may call us. */
  origins: string[];
  /** Where clients reach us, if that is not what their request says. It ends in a slash. */
  publicUrl?: string;
  /** If it is given, a request's `Host` must be this name, the public one or loopback. */
  onlyHost?: string;
}

/**
 * A browser lets any page post to any port, and only hides the answer. A page whose own name is made to lead to
 * loopback can read it too, and is known by its `Host`.
 */
export function refuseStrangers({ origins, publicUrl, onlyHost }: Places): MiddlewareHandler {
  const proxy = publicUrl === undefined ? undefined : new URL(publicUrl);
  const isOwn = (name: string): boolean =>
    [onlyHost?.toLowerCase(), proxy?.hostname].includes(name) ||
    /(?:^|\.)localhost\.?$/.test(name) ||
    isLoopback(unbracketed(name));
  return ({ req }, next) => {
    const { host, hostname } = new URL(req.url);
    if (onlyHost !== undefined && !isOwn(hostname)) {
      throw new Refusal(403, `The Host ${quote(host)} is not this server's. Give it as --public-url, or set keys.`);
    }
    const origin = req.header('origin');
    if (origin === undefined || [...origins, proxy?.origin, `http://${host}`, `https://${host}`].includes(origin))
      return next();
    throw new Refusal(403, `Pages of ${quote(origin)} may not call this server, unless --cors names them.`);
  };
}
