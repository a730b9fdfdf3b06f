// Takes `allow` and `block` to a pool's threads, so that a long list is copied and prepared once, not at every call.

import { sha256 } from '../../common/sha256.js';
import { checkEntry } from '../../detector/rules/list-entry.js';
import type { WordList } from '../../detector/rules/lists.js';

export interface SentList {
  id: string;
  /** In shared memory, so that it costs nothing to send. */
  json: Uint8Array;
}

const sent = new WeakMap<WordList, { list: SentList; text?: string }>();

/** O(1) for a frozen list that has been sent before, and otherwise O(list). */
export function sendList(name: string, list: WordList): SentList {
  const known = sent.get(list);
  if (known && known.text === undefined) return known.list;
  const text = JSON.stringify(
    Array.from(list, (entry, i) => (typeof entry === 'string' ? entry : checkEntry(`${name}[${i}]`, entry))),
  );
  let own = known?.text === text ? known.list : undefined;
  if (!own) {
    const json = Buffer.from(new SharedArrayBuffer(Buffer.byteLength(text)));
    json.write(text);
    own = { id: sha256(text), json };
  }
  sent.set(list, { list: own, text: Object.isFrozen(list) ? undefined : text });
  return own;
}

/** A thread keeps this many, the latest last. */
const KEPT = 32;
const received = new Map<string, WordList>();

/** The same content gives the same frozen list, which the detector has then prepared already. */
export function receiveList({ id, json }: SentList): WordList {
  const list = received.get(id) ?? Object.freeze(JSON.parse(new TextDecoder().decode(json)));
  received.delete(id);
  if (received.set(id, list).size > KEPT) received.delete(received.keys().next().value as string);
  return list;
}
