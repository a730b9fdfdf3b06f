// The detectors that the playground offers, and how each is loaded.
import { ToxspanError } from '../../../common/errors.js';
import type { Detector } from '../../../detector/detector.js';
import type { Analysis } from '../../../detector/show.js';
import { element } from '../../../display/browser/dom.js';

export type Request = Parameters<Detector['analyze']>;
export type Reply = { analysis: Analysis } | { refusal: string } | { failure: string };
export type Analyze = (...request: Request) => Analysis | Promise<Analysis>;

export interface Offer {
  /** The lines of a program that give it `analyze` and `detect`. */
  imports: string;
  load(): Promise<Analyze>;
}

/** Runs one of the page's scripts, which sets this global. */
async function globalFrom(src: string, name: string): Promise<unknown> {
  const script = element('script', {});
  Reflect.deleteProperty(globalThis, name);
  await new Promise((settle) => {
    document.head.append(Object.assign(script, { src, onload: settle, onerror: settle }));
  });
  script.remove();
  if (!(name in globalThis)) throw new Error(`${src} is missing or damaged`);
  return Reflect.get(globalThis, name);
}

async function loadFast(): Promise<Analyze> {
  await globalFrom('weights.js', 'toxspanWeights');
  return (await import('../../../detector/embedded.js')).analyze;
}

/** A page that is opened from a disk can start no worker from a file, so a script brings the worker's text. */
async function startWorker(): Promise<Worker> {
  const text = (await globalFrom('accurate.js', 'toxspanWorker')) as string;
  return new Worker(URL.createObjectURL(new Blob([text], { type: 'text/javascript' })));
}

async function loadInWorker(): Promise<Analyze> {
  const worker = await startWorker();
  const broken = new Promise<Reply>((settle) => {
    worker.onerror = (event) => {
      event.preventDefault();
      settle({ failure: 'its web worker could not start' });
    };
  });
  return async (...request) => {
    const { port1, port2 } = new MessageChannel();
    worker.postMessage(request, [port2]);
    const answered = new Promise<Reply>((settle) => {
      port1.onmessage = ({ data }) => settle(data);
    });
    const reply = await Promise.race([answered, broken]).finally(() => port1.close());
    if ('analysis' in reply) return reply.analysis;
    if ('refusal' in reply) throw new ToxspanError(reply.refusal);
    worker.terminate();
    throw new Error(reply.failure);
  };
}

export const OFFERS: Record<string, Offer> = {
  fast: { imports: "import { analyze, detect } from 'toxspan/detect';", load: loadFast },
  accurate: {
    imports: "import { loadAccurate } from 'toxspan/accurate';\n\nconst { analyze, detect } = await loadAccurate();",
    load: loadInWorker,
  },
};
