// Loaded into a server under test. A word in a request's body then holds its thread, kills it, or raises a fault.
import { existsSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

const { parse } = JSON;
if (!isMainThread) {
  JSON.parse = (text, ...rest) => {
    // The accurate detector's vocabulary is JSON too, and has such words.
    if (!text.startsWith('{"texts"')) return parse(text, ...rest);
    if (text.includes('#die')) process.exit(1);
    if (text.includes('#fault')) {
      return {
        get texts() {
          throw new TypeError(text);
        },
      };
    }
    while (text.includes('#hold') && !existsSync(process.env.RELEASE)) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
    return parse(text, ...rest);
  };
}
