// Makes the tokenizer.json that Python makes of an older model's vocab.txt and the files beside it.
import * as v from 'valibot';
import { ToxspanError } from '../../../common/errors.js';
import { count } from '../../../common/schema.js';
import type { AddedTokenConfig } from '../../../preprocess/subwords/config.js';

const flag = v.nullish(v.boolean(), false);
const name = v.nullish(
  v.union([
    v.string(),
    v.pipe(
      v.object({ content: v.string() }),
      v.transform(({ content }) => content),
    ),
  ]),
);

/** What tokenizer_config.json says that a tokenizer.json would say itself. */
export const VocabularySettings = v.object({
  do_lower_case: v.nullish(v.boolean(), true),
  tokenize_chinese_chars: v.nullish(v.boolean(), true),
  strip_accents: v.nullish(v.boolean(), null),
  pad_token: name,
  unk_token: name,
  cls_token: name,
  sep_token: name,
  mask_token: name,
  added_tokens_decoder: v.optional(
    v.record(
      v.pipe(v.string(), v.digits()),
      v.object({
        content: v.string(),
        single_word: flag,
        lstrip: flag,
        rstrip: flag,
        normalized: v.nullish(v.boolean(), true),
        special: flag,
      }),
    ),
  ),
});

/** added_tokens.json, which counts only where the settings have no `added_tokens_decoder`. */
export const AddedTokens = v.record(v.string(), count);

const PLAIN = { single_word: false, lstrip: false, rstrip: false };

export function wordPieceTokenizer(
  vocabulary: Uint8Array,
  family: unknown,
  settings: v.InferOutput<typeof VocabularySettings>,
  added: v.InferOutput<typeof AddedTokens>,
): object {
  const pieces = new TextDecoder()
    .decode(vocabulary)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
  const vocab = new Map(pieces.map((piece, id) => [piece, id]));
  const extra = settings.added_tokens_decoder
    ? Object.entries(settings.added_tokens_decoder).map(([id, token]) => ({ id: Number(id), ...token }))
    : Object.entries(added).map(([content, id]) => ({ id, content, ...PLAIN, normalized: true, special: false }));
  const usual =
    family === 'mpnet' ? ['<pad>', '[UNK]', '<s>', '</s>', '<mask>'] : ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]'];
  const specials = (['pad', 'unk', 'cls', 'sep', 'mask'] as const).map((role, index): AddedTokenConfig => {
    const content = settings[`${role}_token`] ?? usual[index];
    const id = vocab.get(content) ?? extra.find((token) => token.content === content)?.id;
    if (id === undefined) throw new ToxspanError(`vocab.txt has no ${content}`);
    return { id, content, ...PLAIN, normalized: false, special: true };
  });
  const [, unknown, first, last] = specials;
  const others = extra.filter(({ content }) => !specials.some((token) => token.content === content));
  return {
    version: '1.0',
    added_tokens: [...specials, ...others.sort((a, b) => a.id - b.id)],
    normalizer: {
      type: 'BertNormalizer',
      clean_text: true,
      handle_chinese_chars: settings.tokenize_chinese_chars,
      strip_accents: settings.strip_accents,
      lowercase: settings.do_lower_case,
    },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: [first.content, first.id], sep: [last.content, last.id] },
    decoder: { type: 'WordPiece', prefix: '##', cleanup: true },
    model: {
      type: 'WordPiece',
      unk_token: unknown.content,
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab: Object.fromEntries(vocab),
    },
  };
}
