// What any model says of whole texts.
import { topScore } from '../../decoding/mark.js';
import type { JudgingPredictor } from '../../detector/predictor.js';

export interface TextScores {
  flagged: boolean;
  attributes: { toxicity: number; identityAttack: number };
}

/** 1 for each text that is flagged. A model that only marks words flags the texts in which it finds a span. */
export async function flags(model: JudgingPredictor, texts: readonly string[]): Promise<number[]> {
  if (model.judge) return (await model.judge(texts)).map(({ flagged }) => Number(flagged));
  return (await model.predict(texts)).map((spans) => Math.min(1, spans.length));
}

/** For a model that only marks words, both attributes are the likeliest word's score. */
export async function scoreTexts(model: JudgingPredictor, texts: readonly string[]): Promise<TextScores[]> {
  if (model.judge) return model.judge(texts);
  const flagged = await flags(model, texts);
  return (await model.probabilities(texts)).map((words, i) => {
    const top = topScore(words);
    return { flagged: flagged[i] === 1, attributes: { toxicity: top, identityAttack: top } };
  });
}
