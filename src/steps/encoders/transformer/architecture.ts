// Reads a Hugging Face config.json into the one description that every supported family fits.
import * as v from 'valibot';
import { ToxspanError } from '../../../common/errors.js';
import type { Architecture } from './description.js';
import { FAMILIES } from './families.js';
import { checkJson } from './pretrained.js';

/** Whether the family is known, and its token classifiers are the encoder under one linear layer. */
export const hasLinearHead = ({ model_type }: Record<string, unknown>): boolean =>
  Object.hasOwn(FAMILIES, String(model_type)) && model_type !== 'modernbert';

export function readArchitecture(config: Record<string, unknown>): Architecture {
  const families = Object.keys(FAMILIES) as (keyof typeof FAMILIES)[];
  const { model_type: family } = checkJson('config.json', v.object({ model_type: v.picklist(families) }), config);
  const architecture = FAMILIES[family](config);
  const { width, heads } = architecture;
  if (width % heads !== 0) throw new ToxspanError(`config.json: ${heads} heads do not divide the width of ${width}`);
  if (architecture.rotary && (width / heads) % 2 !== 0) {
    throw new ToxspanError(`config.json: rotary positions need heads of an even size, but theirs is ${width / heads}`);
  }
  return architecture;
}
