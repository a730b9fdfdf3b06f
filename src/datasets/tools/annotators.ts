// Chooses among the annotations that several people made of one text.
import crc32 from 'crc-32';
import { OptionError, quote, ToxspanError } from '../../common/errors.js';
import type { RawRow, ReadContext } from '../types.js';
import { findKey } from './task.js';

/** What `annotator` may be in place of a name. */
const WAYS = ['all', 'first'];

const wantedOf = ({ annotator }: ReadContext): string | undefined => annotator?.trim().toLowerCase();

export const namesOne = (context: ReadContext): boolean => !WAYS.includes(wantedOf(context) ?? 'all');

interface Work {
  id: unknown;
  text: string;
  /** The names that its author goes by, the one to show first. */
  names: string[];
  /** Why it is no label. */
  skip?: string;
}

/** Whether it becomes a row. A second one of a text is refused, unless the caller has said what to do with it. */
export function admits({ id, text, names, skip }: Work, context: ReadContext): boolean {
  const { seen } = context;
  const wanted = wantedOf(context);
  if (names.length > 0) seen.annotators.add(names[0]);
  const isWanted = names.some((name) => name.toLowerCase() === wanted);
  seen.wantedAnnotator ||= isWanted;
  // Projects number their tasks alike, so the text helps to tell them apart.
  const key = `${id} ${text.length} ${crc32.str(text)}`;
  const isRepeat = seen.tasks.has(key) && (id != null || seen.tasks.get(key) !== names[0]);
  const reason =
    namesOne(context) && names.length > 0 && !isWanted
      ? "another annotator's"
      : (skip ?? (isRepeat && wanted !== 'all' ? 'a second annotation of its text' : undefined));
  if (isRepeat && !skip && wanted === undefined) {
    throw new OptionError(
      "this text has been labelled before, and would count twice; give --annotator (annotator) one person's name, or first, or all",
    );
  }
  if (reason) context.count(`skipped as ${reason}`);
  else if (wanted !== 'all' && (id != null || names.length > 0)) seen.tasks.set(key, names[0]);
  return !reason;
}

/** The same for a row of ours that names its task and annotator, as a converted export's does. */
export function admitsOwn({ text, fields, place }: RawRow, context: ReadContext): boolean {
  if (!('annotator' in fields && context.needs.spans && text !== undefined && context.needs.text)) return true;
  const id = fields[findKey(fields, 'id', '_input_hash') ?? 'id'];
  context.seen.place = place;
  const names = [fields.annotator ?? ''].map(String).filter(Boolean);
  return context.attempt(place, () => admits({ id, text, names }, context)) === true;
}

export function checkAnnotator(name: string, context: ReadContext): void {
  const { annotators, wantedAnnotator } = context.seen;
  if (!namesOne(context) || wantedAnnotator) return;
  const found = [...annotators].slice(0, 12).map(quote).join(', ') + (annotators.size > 12 ? ', …' : '');
  if (found) throw new ToxspanError(`${name}: no annotator ${quote(context.annotator)} among ${found}`);
  context.warn(name, 'no annotators are read from it, so --annotator (annotator) does nothing');
}
