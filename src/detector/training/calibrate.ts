// Turns a detector's logits into probabilities, and chooses its thresholds, on development data.
import { mean } from '../../common/mean.js';
import { topScore } from '../../decoding/mark.js';
import { logit } from '../../kernels/logistic.js';
import { scorePost } from '../../metrics/spans.js';
import type { Example } from '../../spans/types.js';
import { ATTRIBUTE_OF, LEARNED } from '../attributes.js';
import type { Calibration } from '../format.js';
import type { Curve, Mode } from '../model.js';
import { attributeLogit, type RawNetwork, type RawOutputs, readOutputs } from '../networks/outputs.js';
import type { Dictionary } from '../reading/dictionary.js';
import { thresholdFor, toSpans } from '../rules/spans.js';
import { calibrate, Scorer, type Scores } from '../scorer.js';
import type { Lesson } from './lessons.js';

const UNCALIBRATED: Mode = { slope: 1, intercept: 0, threshold: 0.5, gate: 0.5 };

/** Only words with at least this raw share can become spans, so only they decide the calibration. */
const CANDIDATE = 0.1;
/** Of a group's false alarms, this share may come from spans. The rest is left for flags without one. */
const FROM_SPANS = 0.7;

const LEVELS = Array.from({ length: 46 }, (_, i) => (i + 3) / 50);
/** A text is never flagged while an attribute is clearly unlikely. */
const FLAG_LEVELS = [...LEVELS.filter((level) => level >= 0.4), 0.98, 1];

export interface Development {
  /** Toxic posts with their spans. */
  posts: readonly Example[];
  /** Groups of harmless texts, each with the share that the defaults may flag. */
  harmless: readonly { texts: readonly string[]; most: number }[];
  /** Texts of every source, with what is known of their attributes. */
  lessons: readonly Lesson[];
}

/** Platt's scaling, by Newton's method. A weak pull towards no change keeps it finite on few points. */
export function fitLogistic(points: readonly { logit: number; target: number }[]): Curve {
  const curve = { slope: 1, intercept: 0 };
  for (let round = 0; round < 50; round++) {
    let [bySlope, byIntercept, ss, si, ii] = [curve.slope - 1, curve.intercept, 1, 0, 1];
    for (const { logit, target } of points) {
      const p = calibrate(curve, logit);
      bySlope += (p - target) * logit;
      byIntercept += p - target;
      ss += p * (1 - p) * logit * logit;
      si += p * (1 - p) * logit;
      ii += p * (1 - p);
    }
    const damping = 0.5 / (ss * ii - si * si);
    curve.slope -= damping * (ii * bySlope - si * byIntercept);
    curve.intercept -= damping * (ss * byIntercept - si * bySlope);
  }
  return { slope: Math.max(curve.slope, 0.01), intercept: curve.intercept };
}

/** Runs a passage only once, however often it is scored. */
export function remembering(raw: RawNetwork, known = new Map<string, RawOutputs>()): RawNetwork {
  return (passage) => {
    const name = passage.map(({ key, id, flags }) => `${key} ${id} ${flags}`).join(' ');
    if (!known.has(name)) {
      const { values, step } = raw(passage);
      known.set(name, { values: values.slice(0, passage.length * step), step });
    }
    return known.get(name) as RawOutputs;
  };
}

/** `scorer` must not calibrate words. A score then becomes the chance that a span with it overlaps a gold one. */
function chooseMode(scorer: Scorer, assumeToxic: boolean, { posts, harmless }: Development): Mode {
  const groups = assumeToxic ? [] : harmless;
  const read = ({ text, spans }: Example) => ({ text, spans, words: scorer.score(text, { assumeToxic }).words });
  const toxic = posts.map(read);
  const civil = groups.map(({ texts }) => texts.map((text) => read({ text, spans: [] })));
  const all = [toxic, ...civil].flat();
  const points = all.flatMap(({ text, spans, words }) =>
    toSpans(text, words, CANDIDATE, CANDIDATE).map(({ start, end, score }) => ({
      logit: logit(score),
      target: spans.some((span) => span.start < end && span.end > start) ? 1 : 0,
    })),
  );
  // In a post that is known to be toxic, a word competes with the worst one there.
  const mode = { ...fitLogistic(points), relative: assumeToxic };
  for (const word of all.flatMap(({ words }) => words))
    if (word.score > 0) word.score = calibrate(mode, logit(word.score));

  const [tops, ...civilTops] = [toxic, ...civil].map((texts) => texts.map(({ words }) => topScore(words)));
  const f1s = (threshold: number, gate: number): number[] =>
    toxic.map(
      (post, i) =>
        scorePost(post, toSpans(post.text, post.words, thresholdFor({ ...mode, threshold, gate }, tops[i]), gate)).f1,
    );
  const empty = f1s(2, 2);
  const quiet = (gate: number): boolean =>
    civilTops.every(
      (scores, i) =>
        scores.filter((score) => score >= gate).length <= Math.round(FROM_SPANS * groups[i].most * scores.length),
    );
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

/**
 * The lowest level, one for all attributes, that keeps every harmless group within its share, spans included. Any room
 * that is left goes to the attributes that most often have no span.
 */
function chooseFlagLevels(scorer: Scorer, { harmless }: Development): number[] {
  const groups = harmless.map(({ texts, most }) => ({
    scores: texts.map((text) => scorer.score(text, { judge: true })),
    allowed: Math.round(most * texts.length),
  }));
  const flagged = ({ top, learned }: Scores, levels: number[]): boolean =>
    top >= scorer.model.anyText.gate || learned.some((chance, i) => chance >= levels[i]);
  const quiet = (levels: number[]): boolean =>
    groups.every(({ scores, allowed }) => scores.filter((score) => flagged(score, levels)).length <= allowed);
  const common = FLAG_LEVELS.find((level) => quiet(LEARNED.map(() => level))) ?? 1;
  const levels = LEARNED.map(() => common);
  for (const i of [ATTRIBUTE_OF.threat, ATTRIBUTE_OF['identity attack']])
    levels[i] = FLAG_LEVELS.find((level) => quiet(levels.with(i, level))) ?? common;
  return levels;
}

export function calibrateDetector(dictionary: Dictionary, network: RawNetwork, dev: Development): Calibration {
  const raw = remembering(network);
  const curves = LEARNED.map((name, i) =>
    fitLogistic(
      dev.lessons.flatMap(({ words, attributes: { [name]: target } }) =>
        target === undefined ? [] : { logit: attributeLogit(raw(words), words.length, i), target },
      ),
    ),
  );
  const plain = {
    dictionary,
    network: readOutputs(raw, curves),
    flagFrom: [],
    anyText: UNCALIBRATED,
    toxicPost: UNCALIBRATED,
  };
  const [anyText, toxicPost] = [false, true].map((assumeToxic) => chooseMode(new Scorer(plain), assumeToxic, dev));
  const levels = chooseFlagLevels(new Scorer({ ...plain, anyText }), dev);
  return { anyText, toxicPost, attributes: curves.map((curve, i) => ({ ...curve, flagFrom: levels[i] })) };
}
