// What the two ends of the queue share: the connection, the names of keys, and the shape of a job.
import { once } from 'node:events';
import type { Redis } from 'ioredis';
import { OptionError, ToxspanError } from '../../common/errors.js';
import { checkPeers, requirePeer } from '../../common/peers.js';
import type { Warn } from '../../datasets/types.js';
import type { SystemChoice } from '../../storage/open.js';
import type { Shard } from './shards.js';

export interface ShardJob {
  /** The submitter's choice, less what belongs to a machine. */
  settings: Omit<SystemChoice, 'model' | 'backend'>;
  shard: Shard;
}

export interface Server {
  bullmq: typeof import('bullmq');
  redis: Redis;
  /** The URL without its user and password. */
  address: string;
}

export const PREFIX = 'toxspan';

/** Each model has a queue of its own, so a worker cannot even take a shard that is meant for another. */
export const queueName = (model: string): string => model.replaceAll(' ', '-');

/** Running submitters keep two keys alive: one names the latest model asked for, and one marks their own. */
export const wantedKeys = (model: string): [latest: string, own: string] => [
  `${PREFIX}:wanted`,
  `${PREFIX}:wanted:${queueName(model)}`,
];

const CONNECT_MS = 5000;

/** The message never quotes the URL. A stray / ? or # in a password would pass part of it off as the host. */
function parseUrl(text: string): { address: string; password: string } {
  try {
    const { protocol, host, pathname, search, hash, password } = new URL(text);
    if (/^rediss?:$/.test(protocol) && host && /^\/?\d*$/.test(pathname + search + hash)) {
      return { address: `${protocol}//${host}${pathname}`, password: decodeURIComponent(password) };
    }
  } catch {}
  throw new OptionError(
    '--redis must read like redis://HOST:6379, or rediss://USER:PASSWORD@HOST:6379/0 with the password percent-encoded',
  );
}

/** The first attempt must succeed. A connection that is lost later is retried for as long as it takes. */
export async function connect(url: string, warn: Warn): Promise<Server> {
  const { address, password } = parseUrl(url);
  checkPeers('The queue', ['bullmq', 'ioredis']);
  const bullmq = requirePeer<Server['bullmq']>('The queue', 'bullmq');
  const { Redis } = requirePeer<typeof import('ioredis')>('The queue', 'ioredis');
  const redis = new Redis(new URL(url).href, { maxRetriesPerRequest: null, disconnectTimeout: 0 });
  redis.on('error', () => {});
  try {
    await once(redis, 'ready', { signal: AbortSignal.timeout(CONNECT_MS) });
  } catch (error) {
    redis.disconnect();
    const { name, message, code } = error as NodeJS.ErrnoException;
    const reason = name === 'AbortError' ? `no answer in ${CONNECT_MS / 1000} seconds` : message || `${code}`;
    // A server may quote the command that it refuses.
    throw new ToxspanError(`cannot connect to ${address}: ${password ? reason.replaceAll(password, '***') : reason}`);
  }
  let up = true;
  redis.on('ready', () => {
    up = true;
  });
  redis.on('reconnecting', () => {
    if (up) warn(`lost the connection to ${address}; trying again until it is back`);
    up = false;
  });
  return { bullmq, redis, address };
}
