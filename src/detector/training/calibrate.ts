// Turns a detector's logits into probabilities, and chooses its thresholds, on development data.
import { mean } from '../../common/mean.js';
import { markByThreshold, topScore } from '../../decoding/mark.js';
import { logit } from '../../kernels/logistic.js';
import { scorePost } from '../../metrics/spans.js';
import type { Example } from '../../spans/types.js';
import { ATTRIBUTE_OF, LEARNED } from '../attributes.js';
import { decide, type Verdict } from '../decide.js';
import type { Calibration, Curve, Mode } from '../model.js';
import { FIRST_ATTRIBUTE, OUTPUTS } from '../networks/outputs.js';
import { textReader } from '../read.js';
import type { Dictionary } from '../reading/dictionary.js';
import { isScored } from '../reading/word.js';
import { type ScoredWord, type ToxicSpan, thresholdFor, toSpans } from '../rules/spans.js';
import { calibrate, ScoredPassage } from '../score.js';
import type { Asker } from './distill.js';
import type { Lesson } from './lessons.js';

const UNCALIBRATED: Mode = { slope: 1, intercept: 0, threshold: 0.5, gate: 0.5 };

/** Only words with at least this raw share can become spans, so only they decide the calibration. */
const CANDIDATE = 0.1;
/** Of a group's false alarms, this share may come from marked words. The rest is left for the attributes. */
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

/** What a detector with this calibration says of one of the development texts. */
type Judge = (text: string, calibration: Calibration, assumeToxic?: boolean) => Verdict;

/** The network is asked once, however often a text is judged. */
async function judgeOf(dictionary: Dictionary, ask: Asker, texts: readonly string[]): Promise<Judge> {
  const read = textReader(dictionary);
  const passages = new Map(texts.map((text) => [text, [...read('calibrate', text, {}).passages]]));
  const all = [...passages.values()].flat();
  const answers = await ask(all.map(({ words }) => words));
  const logits = new Map(all.map((passage, i) => [passage, Float32Array.from(answers[i])]));
  return (text, calibration, assumeToxic) => {
    const scored = (passages.get(text) ?? []).map(
      (passage) =>
        new ScoredPassage(
          passage,
          { values: logits.get(passage) as Float32Array, step: OUTPUTS.length },
          calibration,
          assumeToxic,
        ),
    );
    return decide(text, scored, calibration, { assumeToxic }, { allWords: true });
  };
}

function spansAt(text: string, words: readonly ScoredWord[], threshold: number, gate: number): ToxicSpan[] {
  const marked = markByThreshold(words, threshold, gate);
  return toSpans(
    text,
    words.filter(({ score }, i) => marked[i] && score > 0),
  );
}

/** `wordsOf` gives uncalibrated scores. A score then becomes the chance that a span with it overlaps a gold one. */
function chooseMode(
  wordsOf: (text: string) => ScoredWord[],
  assumeToxic: boolean,
  { posts, harmless }: Development,
): Mode {
  const groups = assumeToxic ? [] : harmless;
  const read = ({ text, spans }: Example) => ({ text, spans, words: wordsOf(text) });
  const toxic = posts.map(read);
  const civil = groups.map(({ texts }) => texts.map((text) => read({ text, spans: [] })));
  const all = [toxic, ...civil].flat();
  const points = all.flatMap(({ text, spans, words }) =>
    spansAt(text, words, CANDIDATE, CANDIDATE).map(({ start, end, score }) => ({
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
        scorePost(post, spansAt(post.text, post.words, thresholdFor({ ...mode, threshold, gate }, tops[i]), gate)).f1,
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
 * The lowest level, one for all attributes, that keeps every harmless group within its share, marks included. Any room
 * that is left goes to one attribute after another, threats first.
 */
function chooseFlagLevels(judge: (text: string) => Verdict, { harmless }: Development): number[] {
  const groups = harmless.map(({ texts, most }) => ({
    scores: texts.map((text) => judge(text)),
    allowed: Math.round(most * texts.length),
  }));
  const flagged = ({ spans, attributes }: Verdict, levels: number[]): boolean =>
    spans.length > 0 || LEARNED.some((name, i) => attributes[name] >= levels[i]);
  const quiet = (levels: number[]): boolean =>
    groups.every(({ scores, allowed }) => scores.filter((score) => flagged(score, levels)).length <= allowed);
  const common = FLAG_LEVELS.find((level) => quiet(LEARNED.map(() => level))) ?? 1;
  const levels = LEARNED.map(() => common);
  for (const i of (['threat', 'insult', 'profanity', 'identity attack', 'other'] as const).map(
    (label) => ATTRIBUTE_OF[label],
  ))
    levels[i] = FLAG_LEVELS.find((level) => quiet(levels.with(i, level))) ?? common;
  return levels;
}

export async function calibrateDetector(dictionary: Dictionary, ask: Asker, dev: Development): Promise<Calibration> {
  const { lessons, posts, harmless } = dev;
  const answers = await ask(lessons.map(({ words }) => words));
  const curves = LEARNED.map((name, i) =>
    fitLogistic(
      lessons.flatMap(({ words, attributes: { [name]: target } }, lesson) => {
        const logits = words.flatMap((word, at) =>
          isScored(word) ? answers[lesson][at * OUTPUTS.length + FIRST_ATTRIBUTE + i] : [],
        );
        return target === undefined || logits.length === 0 ? [] : { logit: Math.max(...logits), target };
      }),
    ),
  );
  const judge = await judgeOf(dictionary, ask, [
    ...posts.map(({ text }) => text),
    ...harmless.flatMap(({ texts }) => texts),
  ]);
  const attributes = curves.map((curve) => ({ ...curve, flagFrom: 1 }));
  const plain = { anyText: UNCALIBRATED, toxicPost: UNCALIBRATED, attributes };
  const [anyText, toxicPost] = [false, true].map((assumeToxic) =>
    chooseMode((text) => judge(text, plain, assumeToxic).words, assumeToxic, dev),
  );
  const levels = chooseFlagLevels((text) => judge(text, { ...plain, anyText }), dev);
  return { anyText, toxicPost, attributes: curves.map((curve, i) => ({ ...curve, flagFrom: levels[i] })) };
}
