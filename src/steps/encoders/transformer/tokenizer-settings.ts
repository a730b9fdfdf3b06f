// Keeps tokenizer.json and tokenizer_config.json in agreement. Where they differ, Python goes by the second.
import * as v from 'valibot';
import type { NormalizerConfig, TokenizerConfig } from '../../../preprocess/subwords/config.js';

const flag = v.nullish(v.boolean());
export const TokenizerSettings = v.object({
  tokenizer_class: v.nullish(v.string()),
  do_lower_case: flag,
  strip_accents: flag,
  tokenize_chinese_chars: flag,
  add_prefix_space: flag,
  model_max_length: v.nullish(v.number()),
  max_len: v.nullish(v.number()),
});
type Settings = v.InferOutput<typeof TokenizerSettings>;

/** These Python classes take tokenizer.json as it is. */
const GENERIC = /^(PreTrainedTokenizerFast|TokenizersBackend)$/;
/** Besides those with BERT's normalizer, only these families' tokenizers heed `do_lower_case`. */
const LOWERING = /^(albert|xlnet)$/;

function normalizersOf({ normalizer }: TokenizerConfig): NormalizerConfig[] {
  return normalizer?.type === 'Sequence' ? normalizer.normalizers : normalizer ? [normalizer] : [];
}

/** What a tokenizer does, as tokenizer_config.json would put it. */
export function settingsOf(tokenizer: TokenizerConfig, family: unknown): Settings {
  const { normalizer: bert, pre_tokenizer: splitter } = tokenizer;
  return {
    ...(LOWERING.test(String(family)) && {
      do_lower_case: normalizersOf(tokenizer).some(({ type }) => type === 'Lowercase'),
    }),
    ...(bert?.type === 'BertNormalizer' && {
      do_lower_case: bert.lowercase,
      strip_accents: bert.strip_accents,
      tokenize_chinese_chars: bert.handle_chinese_chars,
    }),
    ...(splitter?.type === 'ByteLevel' && { add_prefix_space: splitter.add_prefix_space }),
  };
}

/** The tokenizer as the settings would have it; undefined if it is so already. */
export function withSettings(
  tokenizer: TokenizerConfig,
  family: unknown,
  stated: Settings,
): TokenizerConfig | undefined {
  const own = settingsOf(tokenizer, family);
  const changes = (Object.keys(own) as (keyof Settings)[]).filter(
    // A null strip_accents is a setting: it follows the casing.
    (key) => stated[key] !== undefined && (stated[key] !== null || key === 'strip_accents') && stated[key] !== own[key],
  );
  if (changes.length === 0 || GENERIC.test(stated.tokenizer_class ?? '')) return undefined;
  const wanted: Settings = { ...own, ...Object.fromEntries(changes.map((key) => [key, stated[key]])) };
  let { normalizer, pre_tokenizer, post_processor } = tokenizer;
  if (normalizer?.type === 'BertNormalizer') {
    normalizer = {
      ...normalizer,
      lowercase: wanted.do_lower_case === true,
      strip_accents: wanted.strip_accents ?? null,
      handle_chinese_chars: wanted.tokenize_chinese_chars === true,
    };
  } else if (changes.includes('do_lower_case')) {
    const normalizers = normalizersOf(tokenizer).filter(({ type }) => type !== 'Lowercase');
    // Python lowers the text before SentencePiece's own map.
    const map = normalizers.findIndex(({ type }) => type === 'Precompiled');
    if (wanted.do_lower_case) normalizers.splice(map < 0 ? normalizers.length : map, 0, { type: 'Lowercase' });
    normalizer = { type: 'Sequence', normalizers };
  }
  if (pre_tokenizer?.type === 'ByteLevel' && changes.includes('add_prefix_space')) {
    const add_prefix_space = wanted.add_prefix_space === true;
    pre_tokenizer = { ...pre_tokenizer, add_prefix_space };
    if (post_processor && 'add_prefix_space' in post_processor)
      post_processor = { ...post_processor, add_prefix_space };
  }
  return { ...tokenizer, normalizer, pre_tokenizer, post_processor };
}
