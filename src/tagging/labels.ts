// Reads the labels of another tool's model as the tags of one scheme.
import { OptionError, quote } from '../common/errors.js';
import { belongsTo, formatTag, type Prefix, SCHEMES, type Scheme } from './schemes.js';

interface Parts {
  letter: string;
  name?: string;
}

/** `LABEL_0` is the unnamed form of `O`. */
const isOutside = (label: string): boolean => /^(?:[Oo]|LABEL_0)$/.test(label);

const split = (pattern: RegExp, label: string): Parts | undefined => pattern.exec(label)?.groups as Parts | undefined;

const PREFIXED = /^(?<letter>[A-Z])(?:[-_:.](?<name>.+))?$/s;

/** `b-PER` and `PER-B` could be plain names, so they are tags only where the whole set is spelled that way. */
const RARE_SPELLINGS = [
  /^(?<letter>[bielsumw])(?:[-_:.](?<name>.+))?$/is,
  /^(?:(?<name>.+)[-_:.])?(?<letter>[bielsumw])$/is,
];

function partsOf(labels: readonly string[]): (Parts | undefined)[] {
  const usual = labels.map((label) => split(PREFIXED, label));
  if (usual.every(Boolean)) return usual;
  for (const pattern of RARE_SPELLINGS) {
    const parts = labels.map((label) => split(pattern, label));
    if (parts.every(Boolean) && parts.length > 1 && parts.some((part) => /[bi]/i.test(part?.letter ?? '')))
      return parts;
  }
  return usual;
}

/**
 * One tag a label. Beside `B`, `M` (middle) is read as `I` and `W` (whole) as `S`, as in BMES and BMEWO. A label that
 * is no tag, such as `toxic`, marks its words as IO does.
 */
export function readLabels(
  caller: string,
  labels: readonly string[],
  given?: Scheme,
): { tags: string[]; scheme: Scheme } {
  const refuse = (reason = ''): never => {
    throw new OptionError(
      `${caller}: the labels ${quote(labels.join(', '))} do not fit ${given ?? 'any one scheme'}${reason}`,
    );
  };
  const inside = labels.filter((label) => !isOutside(label));
  const numbered = inside.filter((label) => /^label[-_ ]?\d+$/i.test(label));
  if (numbered.length > 1 || labels.every((label) => /^\d+$/.test(label))) {
    throw new OptionError(
      `${caller}: the labels ${quote(labels)} are only numbered, so nothing says which begin a span or go on with one; ` +
        "pass the tags that the model was trained on as labels, such as ['O', 'B-PER', 'I-PER']",
    );
  }
  const parts = partsOf(inside).map((part) => part && { ...part, letter: part.letter.toUpperCase() });
  const has = (letters: string): boolean => parts.some((part) => part && letters.includes(part.letter));
  const prefixes: Record<string, Prefix> = { B: 'B', I: 'I', E: 'E', L: 'L', S: 'S', U: 'U' };
  if (has('B')) Object.assign(prefixes, { M: 'I', W: 'S' });

  const tagOf = (label: string, part: Parts | undefined): string => {
    if (part && prefixes[part.letter]) return formatTag(prefixes[part.letter], part.name);
    // BERT's own NER code gives the rest of a word's subwords the label X.
    const odd =
      part && label !== 'X' && parts.some((other) => other && prefixes[other.letter] && (part.name || !other.name));
    return odd ? refuse(`: ${quote(label)} has an unknown prefix`) : `I-${label}`;
  };
  const read = new Map(inside.map((label, i) => [label, tagOf(label, parts[i])]));
  const tags = labels.map((label) => read.get(label) ?? 'O');
  const fits = (scheme: Scheme): boolean => tags.every((tag) => belongsTo(scheme, tag));
  const scheme = (given ? [given] : SCHEMES).find(fits) ?? refuse();
  if (['BIOES', 'BILOU'].includes(scheme) && has('BIM') && !has('EL')) refuse(': none of them ends a longer span');
  return { tags, scheme };
}
