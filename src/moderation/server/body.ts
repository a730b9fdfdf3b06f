// Takes in a request's body, up to a limit that holds both as it is sent and when it is unpacked.
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { HonoRequest } from 'hono';
import { INVALID_REQUEST, Refusal } from './errors.js';

const tooLarge = (limit: number): Refusal => new Refusal(413, `The body is past the limit of ${limit} bytes.`);

async function sentBytes(request: HonoRequest, limit: number): Promise<Uint8Array> {
  const stated = Number(request.header('content-length'));
  if (stated > limit) throw tooLarge(limit);
  // Node holds a body to its stated length, so such a one needs no costly web stream.
  if (stated <= limit) return new Uint8Array(await request.arrayBuffer());
  const chunks: Uint8Array[] = [];
  let length = 0;
  const reader = request.raw.body?.getReader();
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    length += chunk.value.length;
    if (length > limit) throw tooLarge(limit);
    chunks.push(chunk.value);
  }
  return Buffer.concat(chunks);
}

export async function bodyOf(request: HonoRequest, limit: number): Promise<Uint8Array> {
  const bytes = await sentBytes(request, limit);
  if (request.header('content-encoding')?.toLowerCase() !== 'gzip') return bytes;
  return promisify(gunzip)(bytes, { maxOutputLength: limit }).catch(({ code, message }) => {
    if (code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(limit);
    throw new Refusal(400, `The body is said to be gzipped, but cannot be unpacked: ${message}`, INVALID_REQUEST);
  });
}
