// The parts of a tokenizer.json file that decide ids and offsets.
import { quote, ToxspanError } from '../../common/errors.js';

export type Pattern = { String: string } | { Regex: string };

export type NormalizerConfig =
  | { type: 'Sequence'; normalizers: NormalizerConfig[] }
  | {
      type: 'BertNormalizer';
      clean_text: boolean;
      handle_chinese_chars: boolean;
      strip_accents: boolean | null;
      lowercase: boolean;
    }
  | { type: 'NFC' | 'NFD' | 'NFKC' | 'NFKD' | 'Lowercase' | 'StripAccents' }
  | { type: 'Strip'; strip_left: boolean; strip_right: boolean }
  | { type: 'Prepend'; prepend: string }
  | { type: 'Replace'; pattern: Pattern; content: string }
  | { type: 'Precompiled'; precompiled_charsmap: string | null };

export type PreTokenizerConfig =
  | { type: 'Sequence'; pretokenizers: PreTokenizerConfig[] }
  | { type: 'BertPreTokenizer' | 'Whitespace' | 'WhitespaceSplit' }
  | { type: 'Digits'; individual_digits: boolean }
  | { type: 'Punctuation'; behavior: string }
  | { type: 'Split'; pattern: Pattern; behavior: string; invert: boolean }
  | { type: 'ByteLevel'; add_prefix_space: boolean; use_regex?: boolean }
  | { type: 'Metaspace'; replacement: string; add_prefix_space?: boolean; prepend_scheme?: string; split?: boolean };

export interface Trimming {
  trim_offsets?: boolean;
  add_prefix_space?: boolean;
}

type TemplatePart = { id: string; type_id: number };

export type PostProcessorConfig =
  | { type: 'Sequence'; processors: PostProcessorConfig[] }
  | ({ type: 'ByteLevel' } & Trimming)
  | ({ type: 'BertProcessing' | 'RobertaProcessing'; cls: [string, number]; sep: [string, number] } & Trimming)
  | {
      type: 'TemplateProcessing';
      single: ({ SpecialToken: TemplatePart } | { Sequence: TemplatePart })[];
      special_tokens: Record<string, { ids: number[]; tokens: string[] }>;
    };

export interface AddedTokenConfig {
  id: number;
  content: string;
  special: boolean;
  normalized: boolean;
  single_word: boolean;
  lstrip: boolean;
  rstrip: boolean;
}

export interface ModelConfig {
  vocab: Record<string, number> | [string, number][];
  /** Unigram's. */
  unk_id?: number;
  continuing_subword_prefix?: string | null;
  end_of_word_suffix?: string | null;
  byte_fallback?: boolean;
}

export interface TokenizerConfig {
  added_tokens?: AddedTokenConfig[];
  normalizer?: NormalizerConfig | null;
  pre_tokenizer?: PreTokenizerConfig | null;
  post_processor?: PostProcessorConfig | null;
  model: ModelConfig;
}

export function unsupported(part: string, name: unknown): ToxspanError {
  return new ToxspanError(`SubwordTokenizer: cannot give offsets for the ${part} ${quote(name)}`);
}
