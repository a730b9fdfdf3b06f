// Unpacks gzip as it is read, and lets other bytes through.
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ToxspanError } from './errors.js';

export const withoutGz = (name: string): string => name.replace(/\.gz$/i, '');

/** The first two bytes tell, since no UTF-8 text starts with them. That serves a stream, which has no name, too. */
export async function* unpack(name: string, bytes: AsyncGenerator<Uint8Array>): AsyncGenerator<Uint8Array> {
  let start = Buffer.alloc(0);
  while (start.length === 0 || (start.length === 1 && start[0] === 0x1f)) {
    const { value, done } = await bytes.next();
    if (done) break;
    start = Buffer.concat([start, value]);
  }
  async function* all(): AsyncGenerator<Uint8Array> {
    try {
      yield start;
      yield* bytes;
    } finally {
      await bytes.return(undefined);
    }
  }
  const isGzip = start.length < 2 ? withoutGz(name) !== name : start[0] === 0x1f && start[1] === 0x8b;
  if (!isGzip) return yield* all();
  try {
    yield* pipeline(all(), createGunzip({ chunkSize: 65_536 }), () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw error;
    const fault = code === 'Z_BUF_ERROR' ? 'cut short' : `corrupt (${message})`;
    throw new ToxspanError(`${name}: the gzip data is ${fault}; copy or pack the file again`);
  }
}
