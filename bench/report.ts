// The results of a benchmark, and their Markdown.

/** Milliseconds a call: the median of the rounds, and their quartiles. */
export interface Timing {
  median: number;
  low: number;
  high: number;
}

export interface Row {
  work: string;
  peer: string;
  /** The peer's median over ours, so above 1 we are faster. Null if the row could not run. */
  ratio: number | null;
  goal: number | null;
  ours?: Timing;
  theirs?: Timing;
  note?: string;
}

export type Message = Row | { table: string };

export function figure(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function markdown(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function timingTable(rows: Row[]): string {
  const time = (timing?: Timing): string =>
    timing ? `${figure(timing.median)} (${figure(timing.low)}–${figure(timing.high)})` : '';
  return markdown(
    ['Work', 'Peer', 'toxspan, ms', 'Peer, ms', 'Times faster', 'Goal', 'Note'],
    rows.map(({ work, peer, ours, theirs, ratio, goal, note = '' }) => {
      const missed = ratio !== null && goal !== null && ratio < goal ? ', missed' : '';
      return [
        work,
        peer,
        time(ours),
        time(theirs),
        ratio === null ? 'not run' : figure(ratio),
        `${goal ?? ''}${missed}`,
        note,
      ];
    }),
  );
}
