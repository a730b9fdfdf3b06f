// What the two ends of the queue share: the connection, the names of keys, and the shape of a job.
import { once } from 'node:events';
import { isIP } from 'node:net';
import type { Redis } from 'ioredis';
import { OptionError, ToxspanError } from '../../common/errors.js';
import { checkPeers, requirePeer } from '../../common/peers.js';
import type { Warn } from '../../datasets/types.js';
import type { SystemChoice } from '../../storage/open.js';
import type { Shard } from '../pool/shards.js';
import { Outages } from './outage.js';

export interface ShardJob {
  /** The submitter's choice, less what belongs to a machine. */
  settings: Omit<SystemChoice, 'accurate' | 'model' | 'backend'>;
  shard: Shard;
}

export interface Server {
  bullmq: typeof import('bullmq');
  redis: Redis;
  /** What BullMQ's queues and workers both take. */
  shared: { connection: Redis; prefix: string; skipVersionCheck: boolean };
  /** The URL without its user and password. */
  address: string;
  outages: Outages;
}

export const PREFIX = 'toxspan';

/** Each model has a queue of its own, so a worker cannot even take a shard that is meant for another. */
export const queueName = (model: string): string => model.replaceAll(' ', '-');

/** Running submitters keep two keys alive: one names the latest model asked for, and one marks their own. */
export const wantedKeys = (model: string): [latest: string, own: string] => [
  `${PREFIX}:wanted`,
  `${PREFIX}:wanted:${queueName(model)}`,
];

/** Running workers keep this key alive. BullMQ's own count needs CLIENT LIST, which hosted servers often forbid. */
export const servedKey = (model: string): string => `${PREFIX}:served:${queueName(model)}`;

const CONNECT_MS = 5000;
const ANNOUNCE_MS = 1000;
/** So many announcements in a row find the last one unanswered. */
const FROZEN = 5;

/** Sets the keys to the model, and keeps them from expiring until the timer is cleared. It also notices a frozen server. */
export async function announce(server: Server, keys: readonly string[], model: string): Promise<NodeJS.Timeout> {
  const { redis, outages, address } = server;
  // Ticks are counted, not seconds, so that a pause of our own is not taken for the server's.
  let waited: number | undefined;
  async function set(): Promise<void> {
    waited = 0;
    await Promise.all(keys.map((key) => redis.set(key, model, 'PX', 5 * ANNOUNCE_MS))).finally(() => {
      waited = undefined;
    });
  }
  const timer = setInterval(() => {
    if (waited === undefined) set().catch(() => {});
    else if (++waited >= FROZEN) outages.report(`${address} has not answered for ${FROZEN} seconds`);
  }, ANNOUNCE_MS).unref();
  await set();
  return timer;
}

/** ioredis sends no server name by itself, and proxies route by it. TLS allows no IP address as one. */
function tlsOptions({ protocol, hostname }: URL): { tls?: { servername: string } } {
  return protocol === 'rediss:' && !isIP(hostname.replace(/^\[|\]$/g, '')) ? { tls: { servername: hostname } } : {};
}

/** A cluster, or a proxy before one, refuses a command on two keys of different slots. */
async function refuseCluster(redis: Redis): Promise<void> {
  await redis.mget(`${PREFIX}:a`, `${PREFIX}:b`).catch((error) => {
    if (!/^(?:CROSSSLOT|MOVED|CLUSTERDOWN)/.test(error.message)) throw error;
    throw new Error('it is a cluster, and the queue works only on a single server; turn cluster mode off');
  });
}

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

/** The first attempt must succeed. Any later outage is waited out, for as long as it takes. */
export async function connect(url: string, warn: Warn): Promise<Server> {
  const { address, password } = parseUrl(url);
  checkPeers('The queue', ['bullmq', 'ioredis']);
  const bullmq = requirePeer<Server['bullmq']>('The queue', 'bullmq');
  const { Redis } = requirePeer<typeof import('ioredis')>('The queue', 'ioredis');
  const outages = new Outages(address, warn);
  const redis = new Redis(new URL(url).href, {
    ...outages.options,
    disconnectTimeout: 0,
    ...tlsOptions(new URL(url)),
  });
  redis.on('error', () => {});
  try {
    await once(redis, 'ready', { signal: AbortSignal.timeout(CONNECT_MS) });
    await refuseCluster(redis);
  } catch (error) {
    redis.disconnect();
    const { name, message, code } = error as NodeJS.ErrnoException;
    const reason = name === 'AbortError' ? `no answer in ${CONNECT_MS / 1000} seconds` : message || `${code}`;
    // A server may quote the command that it refuses.
    throw new ToxspanError(`cannot connect to ${address}: ${password ? reason.replaceAll(password, '***') : reason}`);
  }
  redis.on('reconnecting', () => outages.report(`lost the connection to ${address}`));
  // Rules that forbid CLIENT LIST as dangerous forbid INFO too, by which BullMQ would ask for the version.
  const skipVersionCheck = await redis.info('server').then(
    () => false,
    () => true,
  );
  return { bullmq, redis, shared: { connection: redis, prefix: PREFIX, skipVersionCheck }, address, outages };
}
