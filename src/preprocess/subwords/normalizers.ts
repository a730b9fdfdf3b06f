// The normalisers of tokenizer.json, on text that keeps its offsets.
import { ReplaceNormalizer } from '@huggingface/tokenizers';
import { type Aligned, eachMatch, edit, type Put, prepend, rewrite, slice } from './aligned.js';
import { charsMap } from './charsmap.js';
import { type NormalizerConfig, type Pattern, unsupported } from './config.js';

type Normalizer = (text: Aligned) => Aligned;

const CONTROL = /[^\P{Cc}\t\n\r]|[\p{Cf}\p{Co}\ufffd]/gu;
const HAN =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;
// Sorting marks takes quadratic time, so runs are cut at 30, as in Unicode's stream-safe format.
const MARKS = /\p{M}{2,30}/gu;
const COMPOSABLE = /.(?:\p{M}|[\u1160-\u11ff]){1,30}/gsu;
/** The graphemes that are short enough to have a rule of their own. */
const GRAPHEME =
  /\r\n|[\p{Cc}\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff]|.(?:[\p{Gr_Ext}\p{Mc}\p{EMod}\u0e33\u0eb3]|\u200d){0,30}/gsu;

/** A pattern of tokenizer.json, translated from Oniguruma's dialect by Hugging Face's library. */
export function compilePattern(pattern: Pattern): RegExp {
  const compiled = new ReplaceNormalizer({ type: 'Replace', pattern, content: '' }).pattern;
  if (!compiled) throw unsupported('pattern', JSON.stringify(pattern));
  return compiled;
}

function chain(steps: (Normalizer | false)[]): Normalizer {
  return (source) => steps.reduce((text: Aligned, step) => (step ? step(text) : text), source);
}

function each(pattern: RegExp, replace: (match: string) => string): Normalizer {
  return (text) => rewrite(text, pattern, replace);
}

function byMatch(pattern: RegExp, visit: (match: string, index: number, put: Put) => void): Normalizer {
  return (source) => edit(source, (put) => eachMatch(source.text, pattern, (match, index) => visit(match, index, put)));
}

/** The marks that are left over keep their places. */
function compose(cluster: string, index: number, put: Put): void {
  const [old, composed] = [[...cluster], [...cluster.normalize('NFC')]];
  while (composed.length > 1 && composed.at(-1) === old.at(-1)) {
    old.pop();
    composed.pop();
  }
  put(index, old.join(''), composed.join(''));
}

function unicodeForm(form: string): Normalizer {
  return chain([
    each(/\P{ASCII}/gu, (character) => character.normalize(form.includes('K') ? 'NFKD' : 'NFD')),
    each(MARKS, (marks) => marks.normalize('NFD')),
    form.endsWith('C') && byMatch(COMPOSABLE, compose),
  ]);
}

/** One character at a time, so that a final sigma is no special case. */
function lowercase(text: Aligned): Aligned {
  return rewrite(text, /\p{Changes_When_Lowercased}/gu, (character) => character.toLowerCase());
}

function precompiled(base64: string): Normalizer {
  const lookUp = charsMap(base64);
  return byMatch(GRAPHEME, (grapheme, index, put) => {
    const whole = lookUp(grapheme);
    if (whole !== undefined) put(index, grapheme, whole);
    else if (grapheme.length > 1) {
      let at = index;
      for (const character of grapheme) {
        put(at, character, lookUp(character) ?? character);
        at += character.length;
      }
    }
  });
}

export function createNormalizer(config: NormalizerConfig): Normalizer {
  switch (config.type) {
    case 'Sequence':
      return chain(config.normalizers.map(createNormalizer));
    case 'BertNormalizer':
      return chain([
        config.clean_text && chain([each(CONTROL, () => ''), each(/[^\P{White_Space} ]/gu, () => ' ')]),
        config.handle_chinese_chars && each(HAN, (character) => ` ${character} `),
        (config.strip_accents ?? config.lowercase) && chain([unicodeForm('NFD'), each(/\p{Mn}/gu, () => '')]),
        config.lowercase && lowercase,
      ]);
    case 'NFC':
    case 'NFD':
    case 'NFKC':
    case 'NFKD':
      return unicodeForm(config.type);
    case 'Lowercase':
      return lowercase;
    case 'StripAccents':
      return each(/\p{M}/gu, () => '');
    case 'Strip':
      return (source) => {
        const blank = (index: number): boolean => /\p{White_Space}/u.test(source.text[index]);
        let [from, to] = [0, source.text.length];
        while (config.strip_left && from < to && blank(from)) from++;
        while (config.strip_right && from < to && blank(to - 1)) to--;
        return slice(source, from, to);
      };
    case 'Prepend':
      return (text) => prepend(config.prepend, text);
    case 'Replace': {
      const pattern = compilePattern(config.pattern);
      return (text) => rewrite(text, pattern, () => config.content, true);
    }
    case 'Precompiled':
      return chain([!!config.precompiled_charsmap && precompiled(config.precompiled_charsmap)]);
    default:
      throw unsupported('normalizer', (config as NormalizerConfig).type);
  }
}
