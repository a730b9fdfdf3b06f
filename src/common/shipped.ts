// Reads the shipped accurate detector's files in Node. They are found by path, so no bundle takes the weights along.
import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';

/** The name that stands for them. */
export const SHIPPED = 'accurate';

export function shippedFile(file: string): Uint8Array | undefined {
  const path = import.meta.url.endsWith('.ts') ? '../detector/accurate.generated.cjs' : './accurate-weights.cjs';
  const packed: Record<string, string> = createRequire(import.meta.url)(path).PACKED_FILES;
  return Object.hasOwn(packed, file) ? gunzipSync(Buffer.from(packed[file], 'base64')) : undefined;
}
