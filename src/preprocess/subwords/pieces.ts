// Splits one word with a Unigram model, or the WordPiece or BPE model of Hugging Face's library, and measures each piece.
import { BPE, Tokenizer, WordPiece } from '@huggingface/tokenizers';
import { type ModelConfig, unsupported } from './config.js';
import { bestSplit, readUnigram } from './unigram.js';

/** `from` and `to` are indices into the word. */
export interface Piece {
  id: number;
  piece: string;
  from: number;
  to: number;
}

/** BPE takes a longer word in parts, which bounds its memory. */
const WORD_PART = /.{1,10000}/gsu;
const CACHED_WORDS = 50_000;
const CACHED_LENGTH = 100;

/** No word gives one of the `reserved` tokens, whatever it spells. */
export function createSplitter(config: ModelConfig, reserved: ReadonlySet<string>): (word: string) => Piece[] {
  const bare = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null, added_tokens: [] };
  const model = Array.isArray(config.vocab)
    ? readUnigram(
        config.vocab.map(([piece, score]) => [reserved.has(piece) ? '' : piece, score]),
        config.unk_id,
      )
    : new Tokenizer({ ...bare, model: config }, {}).model;
  if (config.byte_fallback) throw unsupported('model option', 'byte_fallback');
  if (config.end_of_word_suffix) throw unsupported('model option', 'end_of_word_suffix');
  const prefix = config.continuing_subword_prefix ?? '';
  let cut: (word: string) => string[];
  if (model instanceof WordPiece) cut = (word) => model.encode([word]);
  else if (model && 'longest' in model) cut = (word) => bestSplit(model, word);
  else if (model instanceof BPE && !prefix) {
    const whole = (word: string): boolean => model.ignore_merges && model.tokens_to_ids.has(word);
    cut = (word) => (whole(word) ? [word] : (word.match(WORD_PART)?.flatMap((part) => model.bpe(part)) ?? []));
  } else throw unsupported('model', 'that is neither WordPiece, Unigram nor BPE without word marks');
  const { tokens_to_ids: ids, unk_token_id: unknown, unk_token: unknownPiece, fuse_unk: fuses } = model;
  for (const token of reserved) ids.delete(token);

  const measure = (word: string): Piece[] => {
    const pieces: Piece[] = [];
    let to = 0;
    for (const piece of cut(word)) {
      const from = to;
      const wholeWord = model instanceof WordPiece && piece === unknownPiece;
      to = wholeWord ? word.length : from + piece.length - (from > 0 ? prefix.length : 0);
      const id = ids.get(piece) ?? unknown;
      const last = pieces.at(-1);
      if (fuses && last && id === unknown && last.id === unknown) {
        last.to = to;
        last.piece += piece;
      } else if (typeof id === 'number') pieces.push({ id, piece, from, to });
    }
    return pieces;
  };

  const cache = new Map<string, Piece[]>();
  return (word) => {
    let pieces = cache.get(word);
    if (!pieces) {
      pieces = measure(word);
      if (cache.size >= CACHED_WORDS) cache.clear();
      if (word.length <= CACHED_LENGTH) cache.set(word, pieces);
    }
    return pieces;
  };
}
