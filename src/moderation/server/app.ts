// The routes of toxspan serve. They only admit requests; the threads read and answer them.
import { type Context, type Handler, Hono } from 'hono';
import { cors } from 'hono/cors';
import { TrieRouter } from 'hono/router/trie-router';
import type { Warn } from '../../datasets/types.js';
import { KEY_HEADER, keyChecker, type Places, refuseStrangers } from './access.js';
import { type Part, readBatch, writeBatch } from './batch.js';
import { bodyOf } from './body.js';
import { discoveryDocument } from './discovery.js';
import { JSON_TYPE, Refusal, type Reply } from './errors.js';
import { MAX_BATCH, MAX_BODY } from './limits.js';
import type { Call, Route } from './respond.js';
import type { Scoring } from './scoring.js';

interface AppOptions extends Places {
  /** With none, nobody needs one. */
  keys: readonly string[];
  onWarning: Warn;
}

const ANALYZE = '/v1alpha1/comments:analyze';
const SUGGEST = '/v1alpha1/comments:suggestscore';

const noCorrections = (): Refusal => new Refusal(501, 'This server stores nothing, so it takes no corrections.');

/** Some clients escape these signs. */
const pathOf = ({ pathname }: URL): string => pathname.replace(/%3A|%24/gi, decodeURIComponent);

const send = (c: Context, { status, json }: Reply): Response =>
  c.body(json, status, { 'content-type': JSON_TYPE, ...(status === 429 && { 'retry-after': '1' }) });

const keyOf = ({ req }: Context): string | undefined => req.query('key') || req.header(KEY_HEADER);

export function createApp(scoring: Scoring, options: AppOptions): Hono {
  const { keys, origins, publicUrl, onWarning } = options;
  const refusalOf = keyChecker(keys);
  // The default router takes a colon inside a segment for a parameter.
  const app = new Hono({ getPath: ({ url }) => pathOf(new URL(url)), router: new TrieRouter() });
  app.use(refuseStrangers(options));
  if (origins.length > 0)
    app.use(cors({ origin: origins, allowMethods: ['GET', 'POST'], exposeHeaders: ['Retry-After'] }));

  app.get('/health', (c) => c.json({ status: 'ok', ...scoring.describe() }));
  app.get('/$discovery/rest', (c) => c.json(discoveryDocument(publicUrl ?? new URL('/', c.req.url).href)));

  const score =
    (route: Route): Handler =>
    async (c) => {
      const refusal = refusalOf(keyOf(c));
      if (refusal) throw refusal;
      scoring.checkRoom();
      const [reply] = await scoring.run([{ route, body: await bodyOf(c.req, MAX_BODY) }], c.req.raw.signal);
      return send(c, reply);
    };
  app.post('/analyze', score('analyze'));
  app.post(ANALYZE, score('perspective'));
  app.post(SUGGEST, () => {
    throw noCorrections();
  });

  /** Behind a proxy, a part's path still starts with that of the public address. */
  function admit({ url, key, body }: Part, outerKey: string | undefined): Call | Refusal {
    const path = url ? pathOf(url) : '';
    if (path.endsWith(SUGGEST)) return noCorrections();
    if (!path.endsWith(ANALYZE)) return new Refusal(404, `A part of a batch must POST to ${ANALYZE}.`);
    return refusalOf(key || outerKey) ?? { route: 'perspective', body };
  }
  app.on('POST', ['/batch', '/batch/*'], async (c) => {
    scoring.checkRoom();
    const parts = readBatch(c.req.header('content-type'), await bodyOf(c.req, MAX_BATCH));
    const admitted = parts.map((part) => admit(part, keyOf(c)));
    const calls = admitted.filter((each): each is Call => !(each instanceof Refusal));
    const scored = calls.length > 0 ? await scoring.run(calls, c.req.raw.signal) : [];
    const replies = admitted.map((each) => (each instanceof Refusal ? each.reply : (scored.shift() as Reply)));
    const { type, body } = writeBatch(parts, replies);
    return c.body(body, 200, { 'content-type': type });
  });

  app.notFound((c) => send(c, new Refusal(404, `To score, POST to ${ANALYZE} or /analyze.`).reply));
  app.onError((error, c) => {
    if (error instanceof Refusal) return send(c, error.reply);
    // The message may quote a comment. A client that has left is no failure of ours.
    const kind = (error as NodeJS.ErrnoException).code ?? error.name;
    if (!c.req.raw.signal.aborted) onWarning(`a request failed with ${kind}`);
    return send(c, new Refusal(500, 'The request could not be scored. Try it again.').reply);
  });
  return app;
}
