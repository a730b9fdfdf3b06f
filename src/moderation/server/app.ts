// The routes of toxspan serve. They only admit requests; the threads read and answer them.
import { type Context, type Handler, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { cors } from 'hono/cors';
import { TrieRouter } from 'hono/router/trie-router';
import { warn } from '../../display/messages.js';
import { needKey } from './access.js';
import { discoveryDocument } from './discovery.js';
import { Refusal, type Reply } from './errors.js';
import { MAX_BODY } from './limits.js';
import type { Route } from './respond.js';
import type { Scoring } from './scoring.js';

interface AppOptions {
  /** With none, nobody needs one. */
  keys: readonly string[];
  /** The origins whose pages may call us. */
  origins: string[];
  /** Where clients reach us, if that is not what their request says. It ends in a slash. */
  publicUrl?: string;
}

/** Some clients escape these signs. */
const getPath = ({ url }: Request): string => new URL(url).pathname.replace(/%3A|%24/gi, decodeURIComponent);

const send = (c: Context, { status, json }: Reply): Response =>
  c.body(json, status, {
    'content-type': 'application/json; charset=utf-8',
    ...(status === 429 && { 'retry-after': '1' }),
  });

const countBody = bodyLimit({
  maxSize: MAX_BODY,
  onError: (c) => send(c, new Refusal(413, `The body is past the limit of ${MAX_BODY} bytes.`).reply),
});

/** Node holds a body to its stated length. Such a one skips `bodyLimit`, which would make a costly web stream of it. */
const limit: MiddlewareHandler = (c, next) =>
  Number(c.req.header('content-length')) <= MAX_BODY ? next() : countBody(c, next);

export function createApp(scoring: Scoring, { keys, origins, publicUrl }: AppOptions): Hono {
  // The default router takes a colon inside a segment for a parameter.
  const app = new Hono({ getPath, router: new TrieRouter() });
  if (origins.length > 0)
    app.use(cors({ origin: origins, allowMethods: ['GET', 'POST'], exposeHeaders: ['Retry-After'] }));

  app.get('/health', (c) => c.json({ status: 'ok', ...scoring.describe() }));
  app.get('/$discovery/rest', (c) => c.json(discoveryDocument(publicUrl ?? new URL('/', c.req.url).href)));

  const key = needKey(keys);
  const room: MiddlewareHandler = (_, next) => {
    scoring.checkRoom();
    return next();
  };
  const score =
    (route: Route): Handler =>
    async (c) => {
      const gzipped = c.req.header('content-encoding')?.toLowerCase() === 'gzip';
      return send(c, await scoring.run({ route, gzipped, body: await c.req.arrayBuffer() }));
    };
  app.post('/analyze', key, room, limit, score('analyze'));
  app.post('/v1alpha1/comments:analyze', key, room, limit, score('perspective'));
  app.post('/v1alpha1/comments:suggestscore', () => {
    throw new Refusal(501, 'This server stores nothing, so it takes no corrections.');
  });

  app.notFound((c) => send(c, new Refusal(404, 'To score, POST to /v1alpha1/comments:analyze or /analyze.').reply));
  app.onError((error, c) => {
    if (error instanceof Refusal) return send(c, error.reply);
    // The message may quote a comment. A client that has left is no failure of ours.
    const kind = (error as NodeJS.ErrnoException).code ?? error.name;
    if (!c.req.raw.signal.aborted) warn(`a request failed with ${kind}`);
    return send(c, new Refusal(500, 'The request could not be scored. Try it again.').reply);
  });
  return app;
}
