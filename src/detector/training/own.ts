// A site's own rows as texts of the corpus. A row has spans, labels for the whole text, or both.
import { asOpinion } from '../../decoding/average.js';
import type { Span } from '../../spans/types.js';
import { ATTRIBUTE_OF, LEARNED, type ToxicLabel } from '../attributes.js';
import { VIEWS } from '../reading/visible/index.js';
import { CIVIL, type CorpusText } from './corpus/types.js';

export interface OwnRow {
  text: string;
  spans?: Span[];
  attributes?: CorpusText['attributes'];
}

/** A row of HTML or Markdown, as a visitor reads it. */
export function rendered<T extends OwnRow>(row: T, markup: keyof typeof VIEWS): T {
  const view = VIEWS[markup](row.text);
  const spans = row.spans?.flatMap((span) => view.fromSource([span]).map((range) => ({ ...span, ...range })));
  return { ...row, text: view.text, spans };
}

function ownText({ text, spans, attributes: given }: OwnRow): CorpusText {
  const attributes: CorpusText['attributes'] = {};
  for (const { label, score = 1 } of spans ?? []) {
    for (const name of ['toxicity', LEARNED[ATTRIBUTE_OF[label as ToxicLabel] ?? 0]] as const)
      attributes[name] = Math.max(attributes[name] ?? 0, score);
  }
  Object.assign(attributes, given);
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
export const ownTexts = (rows: readonly OwnRow[]): CorpusText[] => rows.map(ownText);
