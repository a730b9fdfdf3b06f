// The one HTTP client, for the Hugging Face hub and the public data. It is as patient as Python's `huggingface_hub`.
import { Agent, type Dispatcher, fetch, Pool, ProxyAgent, type Response, RetryAgent } from 'undici';
import { ToxspanError } from './errors.js';

export interface RequestOptions {
  /** An `Authorization` is dropped on a redirect to another origin. */
  headers?: Record<string, string>;
  /** How long the server may be silent. */
  seconds?: number;
  retries?: number;
}

const SECONDS = 10;
const RETRIES = 5;
const PASSING_STATUSES = [408, 429, 500, 502, 503, 504];
const STALLS = ['UND_ERR_CONNECT_TIMEOUT', 'UND_ERR_HEADERS_TIMEOUT', 'UND_ERR_BODY_TIMEOUT', 'ETIMEDOUT'];
const DROPS = ['UND_ERR_SOCKET', 'UND_ERR_RES_CONTENT_LENGTH_MISMATCH', 'ECONNRESET', 'EPIPE'];

const variable = (name: string): string => (process.env[name] || process.env[name.toUpperCase()] || '').trim();

/** As curl reads the variables: a proxy is http unless it says otherwise, and a domain in NO_PROXY covers its subdomains. */
export function proxyFor({ protocol, hostname, port }: URL): URL | undefined {
  const names = [
    hostname,
    hostname.replace(/^\[|\]$/g, ''),
    `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`,
  ];
  const covers = (entry: string): boolean =>
    entry === '*' || names.some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, '')}`));
  const given = [`${protocol.slice(0, -1)}_proxy`, 'all_proxy'].find(variable);
  if (
    !given ||
    variable('no_proxy')
      .toLowerCase()
      .split(/[,\s]+/)
      .some(covers)
  )
    return undefined;
  const address = variable(given).replace(/^(?!\w+:\/\/)/, 'http://');
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  // The address may hold a password, so it is not shown.
  throw new ToxspanError(`${given.toUpperCase()} must be an http or https proxy, such as http://proxy:3128`);
}

/** What lies behind fetch's own "fetch failed" or "terminated". */
function causeOf(thrown: unknown, url: string): string {
  let error = thrown as Error & { code?: string; statusCode?: number };
  while (error.cause instanceof Error) error = error.cause;
  const { code = '', message, statusCode } = error;
  if (error instanceof ToxspanError) return message;
  if (statusCode) return `HTTP ${statusCode}`;
  const refusal = /^Proxy .*\((\d+)\)/.exec(message)?.[1];
  if (refusal === '407')
    return 'the proxy answers 407, and wants a name and password, as in http://name:password@proxy:3128';
  if (refusal) return `the proxy answers ${refusal}`;
  if (/certificate/i.test(message)) return `${message}; NODE_EXTRA_CA_CERTS names a file of certificates to trust`;
  const cause = STALLS.includes(code)
    ? 'it timed out'
    : DROPS.includes(code)
      ? 'the connection was dropped'
      : message || code;
  const proxy = proxyFor(new URL(url));
  return proxy ? `${cause}, through the proxy ${proxy.host}` : cause;
}

/** It waits longer before each retry, or as long as the server asks, and resumes an answer that breaks off. */
function agentFor({ seconds = SECONDS, retries = RETRIES }: RequestOptions): Dispatcher {
  const timeout = Math.ceil(1000 * seconds);
  const limits = { headersTimeout: timeout, bodyTimeout: timeout, connectTimeout: timeout };
  const pool = (origin: string | URL, options?: object): Pool => new Pool(origin, { ...options, ...limits });
  const factory = (origin: string | URL): Dispatcher => {
    const uri = proxyFor(new URL(origin))?.href;
    return uri ? new ProxyAgent({ uri, proxyTunnel: false, factory: pool, clientFactory: pool }) : pool(origin);
  };
  return new RetryAgent(new Agent({ factory }), {
    maxRetries: retries,
    maxTimeout: 60_000,
    statusCodes: PASSING_STATUSES,
    errorCodes: [...STALLS, ...DROPS, 'ECONNREFUSED', 'ENETUNREACH', 'EHOSTUNREACH'],
  });
}

async function send(url: string, options: RequestOptions, method: 'GET' | 'HEAD'): Promise<Response> {
  try {
    return await fetch(url, {
      method,
      redirect: method === 'HEAD' ? 'manual' : 'follow',
      // A range of packed bytes could not be unpacked.
      headers: { 'Accept-Encoding': 'identity', ...options.headers },
      dispatcher: agentFor(options),
    });
  } catch (error) {
    throw new ToxspanError(causeOf(error, url), { cause: error });
  }
}

/** It follows no redirect. An error's message is the cause alone. */
export const head = (url: string, options: RequestOptions = {}): Promise<Response> => send(url, options, 'HEAD');

/** A file's bytes, each once. An error's message is the cause alone. */
export async function* download(url: string, options: RequestOptions = {}): AsyncGenerator<Uint8Array> {
  let received = 0;
  // The agent gives up on a server that sends no length or no ranges, and counts its retries however much has arrived.
  for (let fruitless = 0; ; ) {
    const before = received;
    const headers = { ...options.headers, ...(received > 0 && { range: `bytes=${received}-` }) };
    const response = await send(url, { ...options, headers }, 'GET');
    if (!response.ok) {
      await response.body?.cancel();
      throw new ToxspanError(`HTTP ${response.status}`);
    }
    let at = Number(/^bytes (\d+)/.exec(response.headers.get('Content-Range') ?? '')?.[1] ?? 0);
    try {
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        const fresh = chunk.subarray(Math.max(0, received - at));
        at += chunk.length;
        received += fresh.length;
        yield fresh;
      }
      return;
    } catch (error) {
      fruitless = received > before ? 0 : fruitless + 1;
      if (fruitless > 1) throw new ToxspanError(causeOf(error, url), { cause: error });
    }
  }
}
