// A site's own rows as texts of the corpus. A row has spans, a label for the whole text, or both.
import { locate, OptionError, quote, ToxspanError } from '../../common/errors.js';
import { fold } from '../../datasets/columns.js';
import type { DatasetRow } from '../../datasets/types.js';
import { asOpinion } from '../../decoding/average.js';
import type { ToxicLabel } from '../attributes.js';
import { ATTRIBUTE_OF, LEARNED } from '../attributes.js';
import { CIVIL, type CorpusText } from './corpus/types.js';

/** Columns that say whether a text is toxic, and those of the other attributes, as `fold` spells them. */
const VERDICTS = ['toxicity', 'toxic', 'istoxic', 'label', 'flagged', 'removed', 'abusive'];
const COLUMNS = {
  insult: ['insult'],
  profanity: ['profanity', 'obscene'],
  threat: ['threat'],
  identityAttack: ['identityattack', 'identityhate'],
};

const YES = /^(?:true|yes|y|toxic|abusive|offensive|removed|flagged)$/;
const NO = /^(?:false|no|n|(?:non|not)[ _-]?(?:toxic|abusive|offensive)|civil|clean|ok|kept)$/;

/** Undefined for an empty cell. */
function chanceOf(column: string, value: unknown): number | undefined {
  const said = String(value ?? '')
    .trim()
    .toLowerCase();
  if (said === '') return undefined;
  if (YES.test(said) || NO.test(said)) return YES.test(said) ? 1 : 0;
  const chance = Number(said.replace(',', '.'));
  if (chance >= 0 && chance <= 1) return chance;
  throw new ToxspanError(
    `${column} must be from 0 to 1, true or false, or a word such as toxic or ok, but is ${quote(said)}`,
  );
}

function ownText({ text, spans, fields = {} }: DatasetRow, labelColumn?: string): CorpusText {
  const cell = (names: readonly string[]): number | undefined => {
    const found = Object.keys(fields).filter((key) => names.includes(fold(key)));
    if (found.length > 1)
      throw new ToxspanError(`both ${found.join(' and ')} may be the label; name one with --label-column`);
    return found.length > 0 ? chanceOf(found[0], fields[found[0]]) : undefined;
  };
  const given = {
    toxicity: cell(labelColumn ? [fold(labelColumn)] : VERDICTS),
    ...Object.fromEntries(Object.entries(COLUMNS).map(([name, names]) => [name, cell(names)])),
  };
  const attributes: CorpusText['attributes'] = {};
  for (const { label, score = 1 } of spans ?? []) {
    for (const name of ['toxicity', LEARNED[ATTRIBUTE_OF[label as ToxicLabel] ?? 0]] as const)
      attributes[name] = Math.max(attributes[name] ?? 0, score);
  }
  Object.assign(attributes, Object.fromEntries(Object.entries(given).filter(([, chance]) => chance !== undefined)));
  if (!spans && Object.keys(attributes).length === 0) {
    throw new (labelColumn ? OptionError : ToxspanError)(
      `the row has neither spans nor a label in ${labelColumn ? quote(labelColumn) : 'a column such as "toxic"; name yours with --label-column'}`,
    );
  }
  const worst = Math.max(0, ...Object.values(attributes));
  // A row that is clean of one attribute may still be toxic.
  if (worst === 0 && (spans || attributes.toxicity === 0))
    return { text, source: 'own', attributes: CIVIL.attributes, shares: [] };
  if (worst >= 0.5) attributes.toxicity ??= worst;
  if (!spans?.length) return { text, source: 'own', attributes };
  const shares = asOpinion(text, spans, true).filter(({ score }) => score > 0);
  return { text, source: 'own', attributes, shares, typed: spans, toxicPost: true };
}

/** A span without a score is sure. A span's label that is not one of the detector's is left out. */
export function ownTexts(rows: readonly DatasetRow[], labelColumn?: string): CorpusText[] {
  return rows.map((row, i) => locate(row.place ?? `row ${i + 1}`, () => ownText(row, labelColumn)));
}
