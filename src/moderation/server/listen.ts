// Puts an app on a port, drops slow clients, and stops without cutting off a request.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { type AddressInfo, isIPv6, Server as NetServer, type Socket } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { Hono } from 'hono';
import { ToxspanError } from '../../common/errors.js';

interface ListenOptions {
  address: string;
  /** 0 takes any free one. */
  port: number;
  /** Seconds that a client has to send its request, and may pause while it takes the answer. */
  timeout: number;
}

export interface Listening {
  server: Server;
  url: string;
  /** Takes no more connections, and resolves when the requests in hand are answered. */
  stop(): Promise<void>;
}

/** Longer than proxies keep an idle connection. Node's 5 seconds would also break a Python client's after a pause. */
const KEEP_ALIVE_MS = 620_000;
const CHECK_MS = 250;
const LINGER_MS = 1000;

/** To hang up on a client that is still sending can cost it the answer, so a refused body is taken for a moment. */
async function dropRest(incoming: IncomingMessage): Promise<void> {
  await once(incoming.removeAllListeners('data').resume(), 'end', { signal: AbortSignal.timeout(LINGER_MS) }).catch(
    () => {},
  );
}

export async function listen(app: Hono, { address, port, timeout }: ListenOptions): Promise<Listening> {
  const milliseconds = 1000 * timeout;
  const server: Server = createServer(
    {
      headersTimeout: milliseconds,
      requestTimeout: milliseconds,
      keepAliveTimeout: KEEP_ALIVE_MS,
      connectionsCheckingInterval: CHECK_MS,
    },
    getRequestListener(async (request, { incoming, outgoing }) => {
      const response = await app.fetch(request);
      if (!incoming.complete && !incoming.destroyed) await dropRest(incoming as IncomingMessage);
      // Only now, since the wait for an answer is no fault of the client's.
      outgoing.setTimeout(milliseconds);
      if (!server.listening || !incoming.complete || response.status === 413) outgoing.setHeader('connection', 'close');
      return response;
    }),
  );
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  await once(server.listen(port, address), 'listening').catch((error) => {
    if (error.code !== 'EADDRINUSE') throw error;
    throw new ToxspanError(`port ${port} is in use; choose another with --port, or any free one with --port 0`);
  });
  return {
    server,
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${(server.address() as AddressInfo).port}`,
    async stop() {
      // HTTP's own close() also ends the checks for slow clients, and one of those could then hold us for ever.
      NetServer.prototype.close.call(server);
      const sweep = setInterval(() => {
        // Node takes a connection for idle even while the end of its answer is still to be sent.
        if ([...sockets].every((socket) => socket.writableLength === 0)) server.closeIdleConnections();
      }, CHECK_MS);
      await once(server, 'close');
      clearInterval(sweep);
    },
  };
}
