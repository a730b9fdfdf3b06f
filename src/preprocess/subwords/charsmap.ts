// SentencePiece's compiled normalisation rules: a double-array trie over UTF-8 bytes, then the replacements.
import { decodeBase64 } from '../../common/bytes.js';

/** Returns the function that normalises one grapheme, by the rules that Python's `tokenizers` applies. */
export function charsMap(base64: string): (grapheme: string) => string | undefined {
  const bytes = decodeBase64(base64);
  const trieBytes = new DataView(bytes.buffer).getUint32(0, true);
  const trie = new Uint32Array(bytes.buffer, 4, trieBytes / 4);
  const replacements = bytes.subarray(4 + trieBytes);
  const offset = (unit: number): number => (unit >>> 10) << ((unit & 512) >>> 6);
  const encoder = new TextEncoder();
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const key = new Uint8Array(5);

  const lookUp = (grapheme: string): string | undefined => {
    // Longer graphemes are looked up character by character.
    const { read, written } = encoder.encodeInto(grapheme, key);
    if (read < grapheme.length) return undefined;
    let node = offset(trie[0]);
    for (let index = 0; index < written && key[index] > 0; index++) {
      node ^= key[index];
      const unit = trie[node];
      if ((unit & 0x800000ff) !== key[index]) return undefined;
      node ^= offset(unit);
      if (unit & 256) {
        const start = trie[node] & 0x7fffffff;
        return decoder.decode(replacements.subarray(start, replacements.indexOf(0, start)));
      }
    }
    return undefined;
  };
  const ascii = Array.from({ length: 128 }, (_, code) => lookUp(String.fromCharCode(code)));
  return (grapheme) => (grapheme.length === 1 && grapheme < '\x80' ? ascii[grapheme.charCodeAt(0)] : lookUp(grapheme));
}
