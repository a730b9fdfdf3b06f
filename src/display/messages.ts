// Messages for the person at the keyboard. They go to standard error, and may quote other people's text.
import { neutralise } from './neutralise.js';

/** Rubs out a progress bar, which is drawn again at its next update. */
export function clearLine(): void {
  if (process.stderr.isTTY) process.stderr.write('\r\u001b[K');
}

export function note(message: string): void {
  clearLine();
  process.stderr.write(`${neutralise(message)}\n`);
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}
