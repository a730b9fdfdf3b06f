// A detector: the functions of `toxspan/detect`, on one model.
import escapeHtml from 'escape-html';
import * as v from 'valibot';
import type { Files } from '../common/bytes.js';
import { OptionError, ToxspanError } from '../common/errors.js';
import { checkText } from '../common/limits.js';
import { parseOptions, probability } from '../common/schema.js';
import { topScore } from '../decoding/mark.js';
import { checkSpans } from '../spans/check.js';
import { toSegments } from '../spans/segments.js';
import { type Attribute, toAttributes } from './attributes.js';
import { DETECTOR, loadDetectorModel, scoringModel } from './format.js';
import type { ScoringModel } from './model.js';
import { censorMarkup } from './reading/visible/censor.js';
import { MARKUPS, viewer } from './reading/visible/index.js';
import type { View } from './reading/visible/view.js';
import type { ListEntry } from './rules/list-entry.js';
import { flagsText, keepsLabel, type Policy, PolicySchema } from './rules/policy.js';
import { type ToxicSpan, thresholdFor, toSpans } from './rules/spans.js';
import type { Unscored } from './rules/unscored.js';
import { type ScoredWord, Scorer } from './scorer.js';

export interface DetectOptions {
  /** Marks each word whose probability reaches this. Lower finds more; higher is surer. */
  threshold?: number;
  /**
   * The SemEval setting: the text is known to be toxic, and the question is where. The model's own threshold is then a
   * share of the likeliest word's score. There may still be no span, as raters often agree on a post but on no word.
   */
  assumeToxic?: boolean;
  /** Ranges that are neither read nor marked, such as quotations or code. */
  ignore?: readonly { start: number; end: number }[];
  /** Words and phrases that are never marked. They win over `block`. */
  allow?: readonly (string | ListEntry)[];
  /**
   * Words, phrases, links and mentions that are always marked, with the score 1. They change no attribute. Freeze a long
   * list: it is then read only once, so its entries must not change either.
   */
  block?: readonly (string | ListEntry)[];
  /** The site's own rules. They decide `flagged`, and which spans are returned and censored. */
  policy?: Policy;
  /**
   * Reads the text as it is shown once it is rendered. Offsets still index the string that was given, and a span runs
   * from a word's first character to its last, over any tags between them. A `title` in such a tag gets no span of its
   * own, but is censored. The full address of a link or an image is read as a link, which only `block` marks.
   *
   * In Markdown, a quotation is one level of nesting and a list two. A paragraph with more than 2,000 marks and lines is
   * parsed in parts, so emphasis or a link across two parts is read as it is written.
   */
  markup?: 'html' | 'markdown';
  /**
   * The text is a user name, whose words may run together, as in `xXidiotXx`. Capitals, digits and `_ . -` hint at where
   * to cut it. One or two everyday words with nothing rude beside them are mostly taken for a surname. An entry of a list
   * counts as a word, and may also be a whole user name.
   */
  username?: boolean;
}

export interface CensorOptions extends DetectOptions {
  /**
   * Stands for each character of a span but its white space. `*` if left out. With `markup` it is escaped, so in Markdown
   * a star is written `\*`.
   */
  mask?: string;
  /**
   * Stands for a whole span, in place of the mask. With `markup`, it is given the visible text, and is escaped. Where an
   * empty or adjoining replacement would change the markup, an invisible word joiner (U+2060) is added.
   */
  replace?: string | ((found: string, span: ToxicSpan) => string);
}

export interface Judgement {
  spans: ToxicSpan[];
  /** True whenever there is a span. A model that judges whole texts may also flag one without. */
  flagged: boolean;
  /** Each the chance that a rater would say so of the whole text. What `allow` and `ignore` cover counts for none. */
  attributes: Record<Attribute, number>;
  /** The ranges that were not judged, in order, such as those in another language. */
  unscored: Unscored[];
}

export interface Analysis extends Judgement {
  /** The probability of the likeliest word, to rank texts by. */
  score: number;
  /** Every word and piece of punctuation. `label` says what it would be if it were toxic. */
  words: (ToxicSpan & { text: string })[];
  /** Changes whenever the model does. */
  model: string;
  /** The score that a word had to reach: the one that was given, or else the model's own for this text. */
  threshold: number;
}

/** A stretch of text, with its span if it is toxic. */
export interface Segment {
  text: string;
  span?: ToxicSpan;
}

export interface Detector {
  /**
   * The toxic spans of an English text, in text order. O(text).
   *
   * @example detect('You are an idiot.') // [{ start: 11, end: 16, label: 'insult', score: 0.9… }]
   */
  detect(text: string, options?: DetectOptions): ToxicSpan[];
  /** The spans, a flag and attributes for the whole text, and each word's score. */
  analyze(text: string, options?: DetectOptions): Analysis;
  /** @example censor('You are an idiot.') // 'You are an *****.' */
  censor(text: string, options?: CensorOptions): string;
  /** HTML in which the text is escaped and each span is a `<mark>`, with `data-label` and `data-score`. */
  highlight(text: string, options?: DetectOptions): string;
  /** The whole text in pieces, for React and the like. */
  segments(text: string, options?: DetectOptions): Segment[];
  /** @internal What `analyze` says of the whole text, without the cost of listing its words. */
  judge?(text: string, options?: DetectOptions): Judgement;
}

/** Its entries are checked when it is prepared, and not at every call. */
const List = v.optional(
  v.pipe(
    v.unknown(),
    v.check((value) => Array.isArray(value), 'must be Array'),
  ),
);
const Options = v.strictObject({
  threshold: v.optional(probability),
  assumeToxic: v.optional(v.boolean()),
  ignore: v.optional(v.array(v.object({ start: v.number(), end: v.number() }))),
  allow: List,
  block: List,
  policy: v.optional(PolicySchema),
  markup: v.optional(v.picklist(MARKUPS)),
  username: v.optional(v.boolean()),
});
const Censoring = v.strictObject({
  ...Options.entries,
  mask: v.optional(v.string()),
  replace: v.optional(v.union([v.string(), v.function()])),
});

/** `texts.map(detect)` passes an index for the options. */
function checked<T extends DetectOptions>(
  caller: string,
  schema: v.GenericSchema,
  options: T | number | undefined,
): Partial<T> {
  if (options === undefined || typeof options === 'number') return {};
  parseOptions(caller, schema, options);
  return options;
}

/** Opens a detector from the bytes of the files that `toxspan train-detector` writes. It runs no code from them. */
export function createDetector(files: Files): Detector {
  if (!(files?.[DETECTOR] instanceof Uint8Array)) {
    const other = files?.['toxspan.json'] ? '; these are of a pipeline, which modelFromFiles opens' : '';
    throw new ToxspanError(
      `createDetector needs ${DETECTOR} and the files beside it, each a Uint8Array by name${other}`,
    );
  }
  const model = loadDetectorModel(files);
  if (model.transformer) {
    throw new ToxspanError(
      'createDetector opens only fast detectors; loadAccurate of toxspan/accurate takes these files',
    );
  }
  return detectorOf({ ...scoringModel(model), id: model.id });
}

export function detectorOf(model: ScoringModel & { id: string }): Required<Detector> {
  const scorer = new Scorer(model);
  const viewOf = viewer(scorer.lists);

  const read = (caller: string, text: string, options: DetectOptions, judge = false, allWords = false) => {
    const { threshold: given, assumeToxic = false, ignore, allow, block, policy } = options;
    checkText(caller, text);
    if (ignore) checkSpans(`${caller}: ignore`, ignore, text);
    const view = viewOf(caller, text, options);
    const visible = view?.text ?? text;
    const own = assumeToxic ? model.toxicPost : model.anyText;
    const gate = given ?? own.gate;
    // No word below this can be marked, whatever the rest of the text holds.
    const keepFrom = allWords ? undefined : (given ?? own.threshold * gate);
    const scores = scorer.score(visible, {
      assumeToxic,
      names: view?.names,
      ignore: view && ignore ? view.fromSource(ignore) : ignore,
      allow,
      block,
      policy,
      keepFrom,
      judge: judge || !!policy,
    });
    const { words, top } = scores;
    const threshold = given ?? thresholdFor(own, top);
    const keeps = policy && (({ blocked, label }: ScoredWord): boolean => blocked || keepsLabel(policy, label, scores));
    const found = toSpans(visible, words, threshold, gate, keeps);
    // `found` and `scores` index the visible text, and `spans` the caller's.
    return { view, scores, policy, threshold, gate, found, spans: view?.toSource(found) ?? found };
  };
  const judgement = ({ view, spans, scores, policy = {} }: ReturnType<typeof read>): Judgement => ({
    spans,
    flagged: spans.length > 0 || flagsText(policy, scores, model.flagFrom),
    attributes: toAttributes(scores.learned),
    unscored: view?.toSource(scores.unscored.ranges) ?? scores.unscored.ranges,
  });
  const cut = (caller: string, text: string, options: DetectOptions): Segment[] =>
    toSegments(text, read(caller, text, options).spans).map(({ text, spans: [span] }) =>
      span ? { text, span: span as ToxicSpan } : { text },
    );

  return {
    detect: (text, options) => read('detect', text, checked('detect', Options, options)).spans,
    judge: (text, options) => judgement(read('detect', text, checked('detect', Options, options), true)),
    analyze(text, options) {
      const result = read('analyze', text, checked('analyze', Options, options), true, true);
      const { threshold, gate } = result;
      const { words } = result.scores;
      const score = topScore(words);
      return {
        score,
        ...judgement(result),
        words: (result.view?.toSource(words) ?? words).map(({ start, end, label, score }) => ({
          start,
          end,
          text: text.slice(start, end),
          label,
          score,
        })),
        model: model.id,
        threshold: score < gate ? gate : Math.min(threshold, score),
      };
    },
    censor(text, options) {
      const { mask, replace, ...rest } = checked('censor', Censoring, options);
      if (mask !== undefined && replace !== undefined) throw new OptionError('censor: give mask or replace, not both');
      const hide = (found: string, span: ToxicSpan): string =>
        typeof replace === 'function'
          ? replace(found, span)
          : (replace ?? found.replace(/\S[\p{M}\p{Cf}]*/gu, () => mask ?? '*'));
      if (!rest.markup) {
        return cut('censor', text, rest)
          .map(({ text, span }) => (span ? hide(text, span) : text))
          .join('');
      }
      const { view, found } = read('censor', text, rest);
      return censorMarkup(view as View, found, hide, replace !== undefined);
    },
    highlight: (text, options) =>
      cut('highlight', text, checked('highlight', Options, options))
        .map(({ text, span }) =>
          span
            ? `<mark data-label="${span.label}" data-score="${span.score.toFixed(2)}">${escapeHtml(text)}</mark>`
            : escapeHtml(text),
        )
        .join(''),
    segments: (text, options) => cut('segments', text, checked('segments', Options, options)),
  };
}
