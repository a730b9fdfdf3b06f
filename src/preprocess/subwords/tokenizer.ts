// A Hugging Face tokenizer whose subwords know their place in the original text.

import * as v from 'valibot';
import { noOptions } from '../../common/choices.js';
import { quote, ToxspanError } from '../../common/errors.js';
import { checkText } from '../../common/limits.js';
import { parseOptions } from '../../common/schema.js';
import { createSectioner, type Section } from './added-tokens.js';
import { type Aligned, align } from './aligned.js';
import { type PostProcessorConfig, type TokenizerConfig, type Trimming, unsupported } from './config.js';
import { createNormalizer } from './normalizers.js';
import { createSplitter, type Piece } from './pieces.js';
import { createPreTokenizer } from './pre-tokenizers.js';

/**
 * `text.slice(start, end)` is what the subword came from, so the byte pieces of one character share its range.
 * A special token has the empty range at 0.
 */
export interface Subword {
  id: number;
  /** As the vocabulary spells it, such as `##ot`. */
  piece: string;
  start: number;
  end: number;
  /** The model's `token_type_ids`. */
  typeId: number;
  special: boolean;
}

/** What surrounds a text's own subwords. */
interface Frame {
  before: Subword[];
  after: Subword[];
  typeId: number;
  trimming?: Trimming;
}

function readFrame(config: PostProcessorConfig, frame: Frame): void {
  const special = (piece: string, id: number, typeId = 0): Subword => ({
    id,
    piece,
    start: 0,
    end: 0,
    typeId,
    special: true,
  });
  if ('trim_offsets' in config && config.trim_offsets) frame.trimming = config;
  if (config.type === 'Sequence') for (const step of config.processors) readFrame(step, frame);
  else if (config.type === 'BertProcessing' || config.type === 'RobertaProcessing') {
    frame.before.push(special(...config.cls));
    frame.after.push(special(...config.sep));
  } else if (config.type === 'TemplateProcessing') {
    let side = frame.before;
    for (const part of config.single) {
      if ('Sequence' in part) [side, frame.typeId] = [frame.after, part.Sequence.type_id];
      else {
        const { ids, tokens } = config.special_tokens[part.SpecialToken.id];
        side.push(...ids.map((id, index) => special(tokens[index], id, part.SpecialToken.type_id)));
      }
    }
  } else if (config.type !== 'ByteLevel') throw unsupported('post-processor', config.type);
}

/** Takes the spaces at a byte-level piece's edges out of its range. */
function trim(subword: Subword, text: string, { add_prefix_space: prefixed }: Trimming): void {
  const { piece } = subword;
  const leading = piece.search(/[^Ġ\p{White_Space}]|$/u);
  let trailing = 0;
  while (/[Ġ\p{White_Space}]/u.test(piece.charAt(piece.length - 1 - trailing))) trailing++;
  // A space that the tokenizer put in front has no width, and the range of the first character.
  const inserted = subword.start === 0 && leading > 0 && text[0] !== ' ';
  if (inserted && leading === piece.length) subword.end = 0;
  else {
    if (!inserted && !(prefixed && subword.start === 0 && leading === 1))
      subword.start = Math.min(subword.start + leading, subword.end);
    subword.end = Math.max(subword.end - trailing, subword.start);
  }
}

const EncodeOptions = v.strictObject({ specialTokens: v.optional(v.boolean(), true) });

/**
 * WordPiece, byte-level BPE and Unigram, with the ids and offsets of Python's `tokenizers`, in UTF-16 units.
 * Nothing is truncated or padded, and a special token that the text spells out stays text.
 *
 * These parts of a tokenizer.json are supported, and any other is refused by name:
 * - Models: WordPiece, byte-level BPE and Unigram, without `byte_fallback`.
 * - Normalisers: Bert, Precompiled, NFC, NFD, NFKC, NFKD, Lowercase, StripAccents, Strip, Prepend and Replace.
 * - Pre-tokenizers: Bert, ByteLevel, Metaspace, Whitespace, WhitespaceSplit and Digits; Punctuation and Split where
 *   they isolate or remove.
 * - Post-processors: Template, Bert, Roberta and ByteLevel.
 *
 * These rare cases differ from Python too:
 * - SentencePiece deletes a control character that opens the text, or follows a character that expands. Its
 *   neighbours keep their true ranges here, where Python shifts them by one.
 * - A BPE word of over 10,000 bytes is split in parts of that size.
 * - Over 30 combining marks in a row are ordered 30 at a time.
 * - The runtime's Unicode tables decide the class of a character that is new, or has changed its class.
 * - Half of a surrogate pair is read as U+FFFD, where Python raises an error.
 *
 * @example new SubwordTokenizer(JSON.parse(tokenizerJson)).encode('You idiot') // [CLS], you 0-3, idiot 4-9, [SEP]
 */
export class SubwordTokenizer {
  readonly #frame: Frame = { before: [], after: [], typeId: 0 };
  readonly #sections: (text: Aligned) => Section[];
  readonly #words: (text: Aligned) => Aligned[];
  readonly #pieces: (word: string) => Piece[];

  /** @param tokenizerJson the parsed content of a model's tokenizer.json */
  constructor(tokenizerJson: object) {
    noOptions('SubwordTokenizer', arguments[1]);
    const config = tokenizerJson as TokenizerConfig;
    if (!config?.model?.vocab) {
      throw new ToxspanError(
        `SubwordTokenizer: expected the parsed content of a tokenizer.json, which has model.vocab, but it is ${quote(config)}`,
      );
    }
    try {
      const added = config.added_tokens ?? [];
      const ordinary = added.filter(({ special }) => !special);
      const normalize = createNormalizer(config.normalizer ?? { type: 'Sequence', normalizers: [] });
      const findRaw = createSectioner(ordinary.filter(({ normalized }) => !normalized));
      const findNormalized = createSectioner(
        ordinary
          .filter(({ normalized }) => normalized)
          .map((token) => ({ ...token, content: normalize(align(token.content)).text })),
      );
      this.#sections = (text) =>
        findRaw(text).flatMap((part) => (part.token ? [part] : findNormalized(normalize(part))));
      this.#words = createPreTokenizer(config.pre_tokenizer ?? { type: 'Sequence', pretokenizers: [] });
      const reserved = new Set(added.filter(({ special }) => special).map(({ content }) => content));
      this.#pieces = createSplitter(config.model, reserved);
      if (config.post_processor) readFrame(config.post_processor, this.#frame);
    } catch (error) {
      if (error instanceof ToxspanError) throw error;
      // A TypeError speaks of our variables, which mean nothing to the caller.
      const reason = error instanceof TypeError ? 'a part is missing or has the wrong type' : (error as Error).message;
      throw new ToxspanError(`SubwordTokenizer: the tokenizer is damaged: ${reason}`, {
        cause: error,
      });
    }
  }

  /** The text's subwords in order, between the model's special tokens unless those are switched off. O(text). */
  encode(text: string, options: { specialTokens?: boolean } = {}): Subword[] {
    checkText('SubwordTokenizer.encode', text);
    const { specialTokens } = parseOptions('SubwordTokenizer.encode', EncodeOptions, options);
    const { before, after, typeId, trimming } = this.#frame;
    const copies = (specials: Subword[]): Subword[] => (specialTokens ? specials.map((token) => ({ ...token })) : []);
    const subwords = copies(before);
    const add = (word: Aligned, { id, piece, from, to }: Piece): void => {
      const subword = { id, piece, start: word.starts[from], end: word.ends[to - 1], typeId, special: false };
      if (trimming) trim(subword, text, trimming);
      subwords.push(subword);
    };
    for (const section of this.#sections(align(text))) {
      if (section.token) add(section, { id: section.token.id, piece: section.text, from: 0, to: section.text.length });
      else if (section.text) {
        for (const word of this.#words(section)) for (const piece of this.#pieces(word.text)) add(word, piece);
      }
    }
    return subwords.concat(copies(after));
  }
}
