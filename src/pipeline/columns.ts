// The feature columns of a pipeline: giving it some, and telling which it needs.
import { neededColumns } from '../steps/encoders/feature-templates.js';
import { override, type PipelineConfig } from './config.js';
import type { Manifest } from './saving/format.js';

const STEP = 'hashed-features';

/** The config with the usual templates for these columns. One that has no hashed features gets some, for them alone. */
export function withColumns(config: PipelineConfig, columns: readonly string[]): PipelineConfig {
  const features = config.embed.features ?? { step: STEP, standard: false };
  return override(config, { embed: { features: { ...features, columns } } });
}

export const configColumns = ({ embed }: PipelineConfig): string[] =>
  neededColumns(Object.values(embed).filter(({ step }) => step === STEP));

export const savedColumns = ({ embed }: Manifest): string[] =>
  neededColumns(embed.flatMap(({ name, config }) => (name === STEP ? [config] : [])));
