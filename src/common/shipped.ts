// Reads the shipped accurate detector's files in Node. They are found by path, so no bundle takes the weights along.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

/** Whether a model's name stands for them. A model's folder of that name comes first. */
export const isShipped = (name: string): boolean =>
  name === 'accurate' && !['config.json', 'toxspan.json', 'detector.json'].some((file) => existsSync(join(name, file)));

export function shippedFile(file: string): Uint8Array | undefined {
  const path = import.meta.url.endsWith('.ts') ? '../detector/accurate.generated.cjs' : './accurate-weights.cjs';
  const packed: Record<string, string> = createRequire(import.meta.url)(path).PACKED_FILES;
  return Object.hasOwn(packed, file) ? gunzipSync(Buffer.from(packed[file], 'base64')) : undefined;
}
