// Scores a model against each source's own verdicts.
import { mean } from '../../common/mean.js';
import type { JudgingPredictor } from '../../detector/predictor.js';
import { auc } from './auc.js';
import { scoreTexts, type TextScores } from './judge.js';

export interface JudgedSource {
  /** Whether a positive is an identity attack. A negative may then still be rude. */
  hate: boolean;
  texts: readonly { text: string; positive?: boolean }[];
}

export interface SourceAudit {
  positives: number;
  negatives: number;
  auc: { toxicity: number; identityAttack?: number };
  /** The shares of positives and of negatives that are flagged. */
  caught: number;
  flagged: number;
}

async function auditSource(model: JudgingPredictor, { hate, texts }: JudgedSource): Promise<SourceAudit> {
  const scores = await scoreTexts(
    model,
    texts.map(({ text }) => text),
  );
  const [positives, negatives] = [true, false].map((kind) => scores.filter((_, i) => texts[i].positive === kind));
  const area = (name: keyof TextScores['attributes']): number =>
    auc(
      positives.map(({ attributes }) => attributes[name]),
      negatives.map(({ attributes }) => attributes[name]),
    );
  const [caught, flagged] = [positives, negatives].map((group) => mean(group.map((text) => Number(text.flagged))));
  return {
    positives: positives.length,
    negatives: negatives.length,
    auc: { toxicity: area('toxicity'), ...(hate && { identityAttack: area('identityAttack') }) },
    caught,
    flagged,
  };
}

export async function auditSources(
  model: JudgingPredictor,
  sources: Record<string, JudgedSource>,
): Promise<Record<string, SourceAudit>> {
  const audits: Record<string, SourceAudit> = {};
  for (const [name, source] of Object.entries(sources)) audits[name] = await auditSource(model, source);
  return audits;
}
