// Serves a fixed set of files from memory, to this machine alone. No request reaches the file system.
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';
import { type Listening, listen } from '../server/listen.js';

/** Port 0 takes any free one. */
export async function serve(files: Record<string, Uint8Array>, port: number): Promise<Listening> {
  const app = new Hono()
    .get('*', (c) => {
      const name = c.req.path.slice(1) || 'index.html';
      if (!Object.hasOwn(files, name)) return c.notFound();
      return c.body(files[name] as Uint8Array<ArrayBuffer>, 200, {
        'content-type': getMimeType(name) ?? 'application/octet-stream',
        'cache-control': 'no-cache',
        'x-content-type-options': 'nosniff',
      });
    })
    .all('*', (c) => c.body(null, 405, { allow: 'GET, HEAD' }));
  const listening = await listen(app, { address: '127.0.0.1', port, timeout: 60 });
  return { ...listening, url: `${listening.url}/` };
}
