// The results of a benchmark, and their Markdown.
import { readFileSync } from 'node:fs';
import { writeFileAtomic } from '../src/common/atomic.js';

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

/** Puts figures into a page, between the two comments that name the script which writes them. */
export async function writeFigures(path: string, script: string, figures: string): Promise<void> {
  const [opening, closing] = [`<!-- ${script} writes from here -->`, '<!-- to here -->'];
  const page = readFileSync(path, 'utf8');
  const start = page.indexOf(opening);
  const end = page.indexOf(closing, start);
  if (start < 0 || end < 0) throw new Error(`${path} has lost the comments that mark the place of its figures`);
  await writeFileAtomic(path, `${page.slice(0, start)}${opening}\n\n${figures}\n\n${page.slice(end)}`);
}
