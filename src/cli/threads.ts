// Reads --workers and --threads.
import { availableParallelism } from 'node:os';
import { Option } from 'commander';
import { MOST_THREADS } from '../backends/load.js';
import { warn } from '../display/messages.js';
import { wholeNumber } from './options.js';

/** A slip of the finger could use up the memory, since a worker holds a copy of the model. */
const countOf =
  (flag: string) =>
  (value: string): number => {
    const count = wholeNumber(1)(value);
    const most = Math.min(4 * availableParallelism(), MOST_THREADS);
    if (count > most) warn(`${flag} ${count} is more than this machine can use; starting ${most}`);
    return Math.min(count, most);
  };

export const threadCount = countOf('--workers');

export const threadsOption = (): Option =>
  new Option('--threads <count>', "share each batch's arithmetic among threads, on the plain back end").argParser(
    countOf('--threads'),
  );
