// Serves a fixed set of files from memory, to this machine alone. No request reaches the file system.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';

const LOOPBACK = '127.0.0.1';

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.txt': 'text/plain',
};

/** Port 0 takes any free one. */
export async function serve(files: Record<string, Uint8Array>, port: number): Promise<{ server: Server; url: string }> {
  const server = createServer(({ method, url = '' }, response) => {
    const name = url.split('?')[0].slice(1) || 'index.html';
    if (method !== 'GET' && method !== 'HEAD') return response.writeHead(405, { allow: 'GET, HEAD' }).end();
    if (!Object.hasOwn(files, name))
      return response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found\n');
    return response
      .writeHead(200, {
        'content-type': `${TYPES[extname(name)]}; charset=utf-8`,
        'content-length': files[name].length,
        'cache-control': 'no-cache',
        'x-content-type-options': 'nosniff',
      })
      .end(files[name]);
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  return { server, url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/` };
}
