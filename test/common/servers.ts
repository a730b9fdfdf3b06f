// Servers and proxies on the loopback interface.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished, vi } from 'vitest';

export async function listen(handler, server = createServer()) {
  await once(server.on('request', handler).listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, server, stop };
}

/** Skips the waits between retries, which are whole half seconds, and returns them. */
export function noWaiting() {
  const [waits, real] = [[], setTimeout];
  const spy = vi.spyOn(globalThis, 'setTimeout').mockImplementation((work, ms, ...rest) => {
    const isRetry = /retry-handler/.test(new Error().stack) && ms % 500 === 0;
    if (isRetry) waits.push(ms);
    return real(work, isRetry ? 0 : ms, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  return waits;
}
