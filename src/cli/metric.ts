// Reads --metric.
import type { Option } from 'commander';
import { METRICS } from '../metrics/metric.js';
import { choice } from './options.js';

/** `entity-f1` is taken for `entityF1` too. */
export function metricOption(meaning: string): Option {
  const option = choice('--metric <name>', `${meaning} (default: entityF1 if spans have labels, else f1)`, METRICS);
  const { parseArg } = option;
  return option.argParser((value) => parseArg?.(value.replace(/[-_]/, ''), undefined));
}
