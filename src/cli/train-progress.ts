// Shows a training run: a bar in a terminal, and a line an epoch anywhere.

import { type Progress, startProgress } from '../common/progress.js';
import { note } from '../display/messages.js';
import type { EpochRecord, MemoryNeed, TrainingEvent } from '../pipeline/training/events.js';

/** Without a terminal there is no bar, so a long epoch prints a line this often. */
const LINE_MS = 60_000;

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function describeEpoch({ epoch, loss, dev, best, seconds }: EpochRecord): string {
  const scores = dev
    ? `, dev F1 ${dev.f1.toFixed(4)}, entity F1 ${dev.entityF1.toFixed(4)}${best ? ' (best)' : ''}`
    : '';
  return `Epoch ${epoch}: loss ${loss.toFixed(4)}${scores}, ${duration(seconds)}`;
}

function describeMemory({ total, weights, gradients, optimizer, batch, copies }: MemoryNeed): string {
  const size = (bytes: number): string =>
    bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
  return (
    `It will need about ${size(total)} of memory: ${size(weights + gradients + optimizer)} for the weights, gradients ` +
    `and optimiser, ${size(batch)} for the largest batch, and ${size(copies)} for checkpoints and other copies`
  );
}

export function showTraining(): { show(event: TrainingEvent): void; stop(): void } {
  let bar: Progress | undefined;
  let lineAt = Date.now();
  let left = 0;
  const stop = (): void => {
    bar?.stop();
    bar = undefined;
  };
  const line = (text: string): void => {
    note(text);
    lineAt = Date.now();
  };
  const advance = (label: string, done: number, total: number, detail: string, more = ''): void => {
    bar ??= startProgress(label, total);
    bar.update(done, detail);
    if (!process.stderr.isTTY && Date.now() - lineAt > LINE_MS) line(`${label} ${done} of ${total}${more}`);
  };
  const show = (event: TrainingEvent): void => {
    if (event.type === 'prepare') {
      advance('Preparing', event.done, event.total, '');
    } else if (event.type === 'start') {
      stop();
      const resumed = event.step > 0 ? `, resumed at step ${event.step}` : '';
      line(`Training ${event.parameters} weights on ${event.texts} texts, back end ${event.backend}${resumed}`);
      line(describeMemory(event.memory));
    } else if (event.type === 'step') {
      left = event.secondsLeft;
      const detail = `epoch ${event.epoch}, loss ${event.loss.toFixed(4)}`;
      advance('Step', event.step, event.steps, `| ${detail}`, `: ${detail}, ETA ${duration(left)}`);
    } else {
      line(describeEpoch(event) + (left >= 1 ? `, ETA ${duration(left)}` : ''));
    }
  };
  return { show, stop };
}
