// Turns a detector's logits into probabilities, and chooses its thresholds, on development data.
import { mean } from '../../common/mean.js';
import { topScore } from '../../decoding/mark.js';
import { scorePost } from '../../metrics/spans.js';
import type { Example } from '../../spans/types.js';
import type { Mode } from '../format.js';
import { calibrate, type Scorer } from '../scorer.js';
import { thresholdFor, toSpans } from '../spans.js';

export const UNCALIBRATED: Mode = { slope: 1, intercept: 0, threshold: 0.5, gate: 0.5 };

/** Only words with at least this raw share can become spans, so only they decide the calibration. */
const CANDIDATE = 0.1;

/** The share of civil development comments that the default threshold may flag. */
const FALSE_ALARMS = 0.009;

const LEVELS = Array.from({ length: 46 }, (_, i) => (i + 3) / 50);

export interface Development {
  /** Labellings of the same toxic posts. */
  trials: readonly (readonly Example[])[];
  civil: readonly string[];
}

const logitOf = (score: number): number => Math.log(score / Math.max(1 - score, 1e-9));

/** Platt's scaling, by Newton's method. A weak pull towards no change keeps it finite on few points. */
export function fitLogistic(points: readonly { logit: number; target: number }[]): Pick<Mode, 'slope' | 'intercept'> {
  const mode = { ...UNCALIBRATED };
  for (let round = 0; round < 50; round++) {
    let [bySlope, byIntercept, ss, si, ii] = [mode.slope - 1, mode.intercept, 1, 0, 1];
    for (const { logit, target } of points) {
      const p = calibrate(mode, logit);
      bySlope += (p - target) * logit;
      byIntercept += p - target;
      ss += p * (1 - p) * logit * logit;
      si += p * (1 - p) * logit;
      ii += p * (1 - p);
    }
    const damping = 0.5 / (ss * ii - si * si);
    mode.slope -= damping * (ii * bySlope - si * byIntercept);
    mode.intercept -= damping * (ss * byIntercept - si * bySlope);
  }
  return { slope: Math.max(mode.slope, 0.01), intercept: mode.intercept };
}

/** `scorer` must be uncalibrated. A score then becomes the chance that a span with it overlaps a gold one. */
export function chooseMode(scorer: Scorer, assumeToxic: boolean, { trials, civil: comments }: Development): Mode {
  const texts = [...trials[0].map(({ text }) => text), ...(assumeToxic ? [] : comments)];
  const scored = texts.map((text) => scorer.score(text, { assumeToxic }).words);
  const points = scored.flatMap((words, post) =>
    toSpans(texts[post], words, CANDIDATE, CANDIDATE).map(({ start, end, score }) => {
      const hits = trials.map((gold) => gold[post]?.spans.some((span) => span.start < end && span.end > start));
      return { logit: logitOf(score), target: mean(hits.map((hit) => (hit ? 1 : 0))) };
    }),
  );
  // In a post that is known to be toxic, a word competes with the worst one there.
  const mode = { ...UNCALIBRATED, ...fitLogistic(points), relative: assumeToxic };
  for (const word of scored.flat()) if (word.score > 0) word.score = calibrate(mode, logitOf(word.score));

  const posts = scored.slice(0, trials[0].length);
  const [tops, civilTops] = [posts.map(topScore), scored.slice(posts.length).map(topScore)];
  const f1s = (threshold: number, gate: number): number[] =>
    posts.map((words, post) => {
      const spans = toSpans(texts[post], words, thresholdFor({ ...mode, threshold, gate }, tops[post]), gate);
      return mean(trials.map((gold) => scorePost(gold[post], spans).f1));
    });
  const empty = f1s(2, 2);
  const quiet = (gate: number): boolean =>
    civilTops.filter((score) => score >= gate).length <= FALSE_ALARMS * civilTops.length;
  let best = { threshold: 1, gate: 1, f1: -1 };
  for (const threshold of LEVELS) {
    const open = f1s(threshold, 0);
    // The default is a plain threshold, so that passing its value changes nothing.
    for (const gate of (assumeToxic ? LEVELS : [threshold]).filter(quiet)) {
      const f1 = mean(open.map((score, post) => (tops[post] >= gate ? score : empty[post])));
      if (f1 > best.f1) best = { threshold, gate, f1 };
    }
  }
  return { ...mode, threshold: best.threshold, gate: best.gate };
}
