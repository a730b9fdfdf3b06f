// The program of the web worker in which the accurate detector runs, so that typing never waits for it.
import { ToxspanError } from '../../../common/errors.js';
import { loadAccurate } from '../../../detector/accurate.js';
import type { Detector } from '../../../detector/detector.js';
import type { Reply, Request } from './detectors.js';

/** A text past a limit is refused, and the detector takes the next one. */
function answer({ analyze }: Detector, request: Request): Reply {
  try {
    return { analysis: analyze(...request) };
  } catch (error) {
    if (error instanceof ToxspanError) return { refusal: error.message };
    throw error;
  }
}

self.onmessage = async ({ data, ports: [port] }: MessageEvent<Request>) => {
  const reply: Reply = await loadAccurate()
    .then((detector) => answer(detector, data))
    .catch((error) => ({ failure: error.message || 'accurate.js is damaged' }));
  port.postMessage(reply);
};
