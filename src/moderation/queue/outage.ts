// Waits for a Redis server that is away, frozen, read-only or full, and says so once.
import { EventEmitter, once } from 'node:events';
import type { RedisOptions } from 'ioredis';
import type { Warn } from '../../datasets/types.js';

/** The refusals that pass, by Redis's word for each. A refused command or script has written nothing. */
const PASSING: Record<string, string> = {
  READONLY: 'is read-only, as in a failover',
  UNBLOCKED: 'is read-only, as in a failover',
  MASTERDOWN: 'has lost its primary',
  NOREPLICAS: 'has too few replicas to write',
  OOM: 'is out of memory',
  MISCONF: 'cannot save to its disk',
  LOADING: 'is loading its data',
  BUSY: 'is busy with a script',
};
/** Before Redis 7, a script's error has the word in its middle. */
const REFUSAL = new RegExp(`(?:^|: -)(${Object.keys(PASSING).join('|')}) `);

/** Trouble that comes back sooner is the same outage. */
const QUIET_MS = 10_000;
const LONGEST_WAIT_MS = 2000;
/** A connection that is silent so long is made again, since the server may have moved without closing it. */
const SILENT_MS = 30_000;

export class Outages {
  readonly #events = new EventEmitter();
  #began = 0;
  #latest = Number.NEGATIVE_INFINITY;

  constructor(
    readonly address: string,
    readonly warn: Warn,
  ) {}

  /** Whether there is one, or has just been. */
  get recent(): boolean {
    return performance.now() - this.#latest < QUIET_MS;
  }

  /** Called for as long as the trouble lasts. */
  report(trouble: string): void {
    if (!this.recent) {
      this.warn(`${trouble}; trying again until it is back`);
      this.#began = performance.now();
    }
    this.#latest = performance.now();
    this.#events.emit('trouble');
  }

  /** Resolves at the next sign of trouble. */
  next(): Promise<unknown> {
    return once(this.#events, 'trouble');
  }

  /**
   * With these, ioredis keeps a refused command, connects again, and sends it again, so BullMQ sees only a delay. After
   * a failover, the new connection also finds the new primary.
   */
  get options(): RedisOptions {
    return {
      maxRetriesPerRequest: null,
      socketTimeout: SILENT_MS,
      // By time, since ioredis counts from 1 again whenever it has connected.
      retryStrategy: () => Math.min(LONGEST_WAIT_MS, 50 + (this.recent ? (performance.now() - this.#began) / 2 : 0)),
      reconnectOnError: ({ message }) => {
        const word = REFUSAL.exec(message)?.[1];
        if (word) this.report(`${this.address} ${PASSING[word]}`);
        return word ? 2 : false;
      },
    };
  }
}
