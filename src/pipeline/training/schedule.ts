// Learning rates and stopping, as pure functions of a run's history, so that a resumed run needs no more state.
import type { EpochRecord } from './events.js';
import type { Settings } from './settings.js';

/** How often the dev score has gone `patience` epochs without a gain, counting anew after each time. */
function plateaus(history: readonly EpochRecord[], patience: number): number {
  let found = 0;
  let stale = 0;
  for (const { best } of history) {
    stale = best ? 0 : stale + 1;
    if (stale > 0 && stale % patience === 0) found++;
  }
  return found;
}

/** The factor on every learning rate, after `step` of `steps` updates. */
export function rateFactor(
  { schedule }: Settings,
  history: readonly EpochRecord[],
  step: number,
  steps: number,
): number {
  switch (schedule.name) {
    case 'constant':
      return 1;
    case 'plateau':
      return schedule.factor ** plateaus(history, schedule.patience);
    case 'step':
      return schedule.factor ** Math.floor(step / schedule.every);
    case 'linear': {
      const warmup = Math.floor(schedule.warmup * steps);
      return step < warmup ? (step + 1) / warmup : (steps - step) / (steps - warmup);
    }
  }
}

/** The rate that the log shows, and that `minimumRate` is held against. */
export function baseRate({ learningRate = 1e-3 }: Settings): number {
  return learningRate;
}

export function stopsEarly(settings: Settings, history: readonly EpochRecord[]): boolean {
  const { schedule, patience = Infinity } = settings;
  if (history.length - 1 - history.findLastIndex(({ best }) => best) >= patience) return true;
  return schedule.name === 'plateau' && baseRate(settings) * rateFactor(settings, history, 0, 0) < schedule.minimumRate;
}
