// A progress bar on standard error, for terminals only, and only once the work has proved long.
import cliProgress from 'cli-progress';

const QUIET_MS = 500;
const REDRAW_MS = 100;

export interface Progress {
  update(value: number, detail?: string): void;
  stop(): void;
}

/** Without a `total`, it shows a count. */
export function startProgress(label: string, total?: number): Progress {
  const format = total ? `${label} {bar} {percentage}% | {eta_formatted} left {detail}` : `${label} {value} {detail}`;
  // With `linewrap` the terminal's own wrapping is left on, so an exit at any moment leaves nothing to restore.
  const bar = new cliProgress.SingleBar({
    format,
    barsize: 24,
    clearOnComplete: true,
    linewrap: true,
    forceRedraw: true,
  });
  // On stopping, the bar rubs out the line where it saved the cursor. By then a warning may stand there.
  bar.on('redraw-pre', () => process.stderr.write('\u001b7'));
  let next = performance.now() + QUIET_MS;
  let started = false;
  return {
    update(value, detail = '') {
      if (!process.stderr.isTTY || performance.now() < next) return;
      next = performance.now() + REDRAW_MS;
      if (started) bar.update(value, { detail });
      else bar.start(total || Number.MAX_SAFE_INTEGER, value, { detail });
      started = true;
    },
    stop: () => bar.stop(),
  };
}
