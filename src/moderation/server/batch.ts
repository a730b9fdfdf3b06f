// Google's batches: multipart/mixed, with a whole HTTP request in each part, and the responses in the same form.
import { randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import { MIMEType } from 'node:util';
import { KEY_HEADER } from './access.js';
import { INVALID_REQUEST, JSON_TYPE, Refusal, type Reply } from './errors.js';
import { MAX_TEXTS } from './limits.js';

export interface Part {
  /** Its Content-ID, without the angle brackets. */
  id?: string;
  /** Left out unless the part is a POST. */
  url?: URL;
  key?: string;
  body: Uint8Array;
}

/** Only the path and the query of a part's address count. */
const ANY_ROOT = 'http://localhost';

const malformed = (message: string): Refusal => new Refusal(400, message, INVALID_REQUEST);

/** Python's client ends its lines without a carriage return. */
function split(message: string): [head: string, body: string] {
  const gap = /(?:^|\n)\r?\n/.exec(message);
  return gap ? [message.slice(0, gap.index), message.slice(gap.index + gap[0].length)] : [message, ''];
}

/** A long one may be folded over several lines. */
const headerOf = (head: string, name: string): string | undefined =>
  new RegExp(String.raw`^${name}:(.*(?:\r?\n[ \t].*){0,99})`, 'im')
    .exec(head)?.[1]
    .replace(/[\r\n]/g, '')
    .trim();

function partOf(text: string): Part {
  const [outer, request] = split(text);
  const [line = '', method, target] = /^\s*(\S+) +(\S{1,2000}).*\r?\n?/.exec(request) ?? [];
  const [head, body] = split(request.slice(line.length));
  const url = method === 'POST' && URL.canParse(target, ANY_ROOT) ? new URL(target, ANY_ROOT) : undefined;
  return {
    id: headerOf(outer, 'content-id')?.replace(/^<|>$/g, ''),
    url,
    key: url?.searchParams.get('key') || headerOf(head, KEY_HEADER),
    // A Buffer may be a view, and would take all that it views to the thread.
    body: new Uint8Array(Buffer.from(body, 'latin1')),
  };
}

function boundaryOf(contentType: string): string {
  try {
    const { essence, params } = new MIMEType(contentType);
    const boundary = params.get('boundary');
    if (essence === 'multipart/mixed' && boundary) return boundary;
  } catch {}
  throw malformed('A batch needs the Content-Type multipart/mixed, with a boundary.');
}

/** O(body). Latin-1 keeps each byte as it is. */
export function readBatch(contentType: string | undefined, body: Uint8Array): Part[] {
  const delimiter = `\n--${boundaryOf(contentType ?? '')}`;
  const [, ...sections] = `\n${Buffer.from(body).toString('latin1')}`.split(delimiter, MAX_TEXTS + 2);
  const count = sections.findIndex((section) => section.startsWith('--'));
  if (count < 0 && sections.length > MAX_TEXTS) throw malformed(`A batch may have at most ${MAX_TEXTS} parts.`);
  if (count < 1) throw malformed('A batch needs at least one part, and its closing boundary.');
  return sections.slice(0, count).map((section) => partOf(section.slice(section.indexOf('\n') + 1).replace(/\r$/, '')));
}

export function writeBatch(parts: readonly Part[], replies: readonly Reply[]): { type: string; body: string } {
  const boundary = `batch_${randomUUID()}`;
  const sections = replies.map(({ status, json }, index) => {
    const { id } = parts[index];
    return [
      `--${boundary}`,
      'Content-Type: application/http',
      ...(id === undefined ? [] : [`Content-ID: <response-${Buffer.from(id, 'latin1')}>`]),
      '',
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
      `Content-Type: ${JSON_TYPE}`,
      `Content-Length: ${Buffer.byteLength(json)}`,
      '',
      `${json}\r\n`,
    ].join('\r\n');
  });
  return { type: `multipart/mixed; boundary=${boundary}`, body: `${sections.join('')}--${boundary}--\r\n` };
}
