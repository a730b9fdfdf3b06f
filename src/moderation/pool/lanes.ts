// Which turn goes to which thread. Short and long jobs wait in a lane each, and a lane may hold only so many threads.
// With one thread more than that, neither lane can shut the other out, however long a single turn takes.
import TinyQueue from 'tinyqueue';

export interface Waiting<Thread> {
  long: boolean;
  /** The earliest goes first. */
  due: number;
  /** The only thread that can take it. */
  home?: Thread;
  /** Nobody wants it any more. */
  dropped?: boolean;
}

export class Lanes<Turn extends Waiting<Thread>, Thread extends { held: Turn[] }> {
  /** The long lane, and then the short one. */
  readonly #lanes = [0, 1].map(
    () => new TinyQueue<{ turn: Turn; order: number }>([], (a, b) => a.turn.due - b.turn.due || a.order - b.order),
  );
  #added = 0;

  /**
   * @param width the most threads that one lane may hold
   * @param depth the most short turns that one thread may hold, so that it need not wait between them
   */
  constructor(
    readonly width: number,
    readonly depth: number,
  ) {}

  add(turn: Turn): void {
    this.#lanes[turn.long ? 0 : 1].push({ turn, order: this.#added++ });
  }

  /** Takes out a turn that one of these threads can have now, if there is one. O(threads + log turns). */
  next(threads: readonly Thread[]): [Turn, Thread] | undefined {
    const heads = this.#lanes.map((lane) => {
      while (lane.peek()?.turn.dropped) lane.pop();
      return lane.peek()?.turn;
    });
    for (const [index, turn] of heads.entries()) {
      const thread = turn && this.#threadFor(turn, threads, heads[1 - index]?.home);
      if (!thread) continue;
      this.#lanes[index].pop();
      return [turn, thread];
    }
    return undefined;
  }

  /** The other lane waits for `reserved`, and would never get it if it were always filled again. */
  #threadFor({ long, home }: Turn, threads: readonly Thread[], reserved: Thread | undefined): Thread | undefined {
    const own = threads.filter(({ held }) => held[0]?.long === long);
    const suits = (thread: Thread): boolean => (home ? thread === home : thread !== reserved);
    const idle = own.length < this.width && threads.find((thread) => thread.held.length === 0 && suits(thread));
    if (idle || long) return idle || undefined;
    const [emptiest] = own.filter(suits).sort((a, b) => a.held.length - b.held.length);
    return emptiest?.held.length < this.depth ? emptiest : undefined;
  }
}
