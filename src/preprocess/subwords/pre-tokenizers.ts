// The pre-tokenizers of tokenizer.json, which cut a text into the words that the model then splits.
import { ByteLevelPreTokenizer } from '@huggingface/tokenizers';
import { type Aligned, prepend, rewrite, split } from './aligned.js';
import { type PreTokenizerConfig, unsupported } from './config.js';
import { compilePattern } from './normalizers.js';

type PreTokenizer = (text: Aligned) => Aligned[];

const PUNCTUATION = /[\p{P}!-/:-@[-`{-~]/gu;
const BERT_WORD = /[^\p{White_Space}\p{P}!-/:-@[-`{-~]+|\P{White_Space}/gu;
const WORD_OR_SYMBOLS =
  /[\p{Alpha}\p{M}\p{Nd}\p{Pc}\p{Join_C}]+|[^\p{Alpha}\p{M}\p{Nd}\p{Pc}\p{Join_C}\p{White_Space}]+/gu;
// JavaScript's \s differs from Unicode's white space, in U+0085 and U+FEFF.
const BYTE_LEVEL_WORD =
  /'(?:s|t|re|ve|m|ll|d)| ?\p{L}+| ?\p{N}+| ?[^\p{White_Space}\p{L}\p{N}]+|\p{White_Space}+(?!\P{White_Space})|\p{White_Space}+/gu;

function splitter(pattern: RegExp, behavior: string, invert = false): PreTokenizer {
  if (behavior !== 'Isolated' && behavior !== 'Removed') throw unsupported('split behavior', behavior);
  const removing = invert ? 'matches' : 'gaps';
  return (text) => split(text, pattern, behavior === 'Isolated' ? 'both' : removing);
}

export function createPreTokenizer(config: PreTokenizerConfig): PreTokenizer {
  switch (config.type) {
    case 'Sequence': {
      const steps = config.pretokenizers.map(createPreTokenizer);
      return (text) => steps.reduce((words, step) => words.flatMap(step), [text]);
    }
    case 'BertPreTokenizer':
      return splitter(BERT_WORD, 'Removed', true);
    case 'Whitespace':
      return splitter(WORD_OR_SYMBOLS, 'Removed', true);
    case 'WhitespaceSplit':
      return splitter(/\p{White_Space}/gu, 'Removed');
    case 'Digits':
      return splitter(config.individual_digits ? /\p{N}/gu : /\p{N}+/gu, 'Isolated');
    case 'Punctuation':
      return splitter(PUNCTUATION, config.behavior);
    case 'Split':
      return splitter(compilePattern(config.pattern), config.behavior, config.invert);
    case 'ByteLevel': {
      const bytes = new ByteLevelPreTokenizer({ type: 'ByteLevel', add_prefix_space: false, use_regex: false });
      const spell = (character: string): string => (character === ' ' ? 'Ġ' : bytes.pre_tokenize_text(character)[0]);
      return (source) => {
        const text = config.add_prefix_space && source.text[0] !== ' ' ? prepend(' ', source) : source;
        const words = config.use_regex === false ? [text] : split(text, BYTE_LEVEL_WORD, 'both');
        return words.map((word) => rewrite(word, /[^!-~]/gu, spell));
      };
    }
    case 'Metaspace': {
      const mark = config.replacement;
      const scheme = config.add_prefix_space === false ? 'never' : (config.prepend_scheme ?? 'always');
      const escaped = `\\u{${mark.codePointAt(0)?.toString(16)}}`;
      const word = new RegExp(`${escaped}[^${escaped}]*`, 'gu');
      return (source) => {
        const marked = rewrite(source, / /g, () => mark);
        const opens = scheme === 'always' || (scheme === 'first' && source.starts[0] === 0);
        const text = opens && !marked.text.startsWith(mark) ? prepend(mark, marked) : marked;
        return config.split === false ? [text] : split(text, word, 'both');
      };
    }
    default:
      throw unsupported('pre-tokenizer', (config as PreTokenizerConfig).type);
  }
}
