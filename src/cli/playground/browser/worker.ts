// The program of the web worker in which the accurate detector runs, so that typing never waits for it.
import { loadAccurate } from '../../../detector/accurate.js';
import type { Reply, Request } from './detectors.js';

self.onmessage = async ({ data, ports: [port] }: MessageEvent<Request>) => {
  const reply: Reply = await loadAccurate()
    .then(({ analyze }) => ({ analysis: analyze(...data) }))
    .catch((error) => ({ failure: error.message || 'accurate.js is damaged' }));
  port.postMessage(reply);
};
