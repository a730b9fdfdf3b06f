// Starts the server: its threads, its routes and its port.
import type { Warn } from '../../datasets/types.js';
import { defaultWorkers } from '../pool/detector-threads.js';
import { addressOf, isLoopback } from './access.js';
import { createApp } from './app.js';
import { QUEUE_A_THREAD } from './limits.js';
import { listen } from './listen.js';
import { type ScoringOptions, startScoring } from './scoring.js';

export interface ServerOptions extends Pick<ScoringOptions, 'detector' | 'defaults'> {
  host: string;
  port: number;
  workers?: number;
  queue?: number;
  /** Seconds that a client has to send its request. */
  timeout: number;
  keys: readonly string[];
  /** Whether it may listen beyond loopback even so. */
  withoutKeys?: boolean;
  origins: string[];
  publicUrl?: string;
  onWarning: Warn;
}

/** `stop` resolves when the requests in hand are answered. */
export async function startServer(options: ServerOptions): Promise<{ url: string; stop(): Promise<void> }> {
  const { host, port, timeout, keys, withoutKeys = false, onWarning } = options;
  const { workers = defaultWorkers(), queue = QUEUE_A_THREAD * workers } = options;
  const address = await addressOf(host, keys.length > 0 || withoutKeys);
  const scoring = await startScoring({ ...options, workers, queue });
  if (scoring.describe().scale === 'own') {
    onWarning(
      "this detector has no map to Perspective's scale, so it gives its own scores; choose your thresholds anew",
    );
  }
  const onlyHost = keys.length === 0 && isLoopback(address) ? host : undefined;
  const { url, stop } = await listen(createApp(scoring, { ...options, onlyHost }), { address, port, timeout }).catch(
    async (error) => {
      await scoring.close();
      throw error;
    },
  );
  return { url, stop: () => stop().finally(scoring.close) };
}
