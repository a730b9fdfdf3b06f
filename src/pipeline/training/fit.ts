// The encoders' work before a new model's first training.
import type { Backend } from '../../backends/backend.js';
import type { Encoder, Fitted, Step, TokenizedText } from '../../steps/types.js';
import { backendToFit } from '../saving/transformer.js';

export const isPretrained = ({ name }: Step): boolean => name === 'transformer' || name === 'onnx-encoder';

/** One result an encoder. Pretrained models are read first, so that one that cannot be used fails before a long vector file. */
export async function fitEncoders(
  encoders: readonly Encoder[],
  texts: readonly TokenizedText[],
  backend: Backend,
): Promise<Fitted<unknown>[]> {
  const fitted: Fitted<unknown>[] = [];
  for (const first of [true, false]) {
    for (const [index, encoder] of encoders.entries()) {
      if (isPretrained(encoder) !== first) continue;
      fitted[index] = (await encoder.fit?.(texts, await backendToFit(encoder, backend))) ?? {};
    }
  }
  return fitted;
}
