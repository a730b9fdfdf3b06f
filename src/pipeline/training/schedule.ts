// Learning rates and stopping, as pure functions of a run's history, so that a resumed run needs no more state.
import type { EpochRecord } from './events.js';
import type { Settings } from './settings.js';

/** For each epoch, how many have passed since the last gain: in the dev score or, without a dev set, in the loss. */
function staleness(history: readonly EpochRecord[]): number[] {
  let [stale, lowest] = [0, Infinity];
  return history.map(({ dev, best, loss }) => {
    stale = (dev ? best : loss < lowest) ? 0 : stale + 1;
    lowest = Math.min(lowest, loss);
    return stale;
  });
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
      return (
        schedule.factor ** staleness(history).filter((stale) => stale > 0 && stale % schedule.patience === 0).length
      );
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
  if ((staleness(history).at(-1) ?? 0) >= patience) return true;
  return schedule.name === 'plateau' && baseRate(settings) * rateFactor(settings, history, 0, 0) < schedule.minimumRate;
}
