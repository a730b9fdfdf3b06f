// Answers Perspective's comments:analyze with a detector.
import type { Attribute } from '../../detector/attributes.js';
import type { Detector } from '../../detector/detector.js';
import type { Analysis } from '../../detector/show.js';
import type { Range } from '../../spans/types.js';
import { Refusal } from './errors.js';
import { baseLanguage, isForeign, languageOf } from './languages.js';
import { type CommentRequest, readRequest } from './request.js';
import { onScale, scaleOf } from './scale.js';

interface Score {
  value: number;
  type: 'PROBABILITY';
}

interface AttributeScores {
  spanScores: { begin: number; end: number; score: Score }[];
  summaryScore: Score;
}

interface CommentResponse {
  attributeScores?: Record<string, AttributeScores>;
  languages: string[];
  detectedLanguages: string[];
  clientToken?: string;
}

const SENTENCE_END = /[.!?…।؟][)\]"'”’]*\s+|[。！？][」』）”]*\s*|\n\s*/g;

/** They cover the text, and none ends inside a tag. Node 20's Intl.Segmenter takes quadratic time. */
export function sentencesOf(text: string, html: boolean): Range[] {
  const shown = html ? text.replace(/<\/?[a-z][^<>]*>/gi, (tag) => ' '.repeat(tag.length)) : text;
  const first = shown.search(/\S/);
  const ends = [...shown.matchAll(SENTENCE_END)]
    .map(({ 0: mark, index }) => index + mark.length)
    .filter((end) => end > first && end < text.length);
  return [...ends, text.length].map((end, i) => ({ start: ends[i - 1] ?? 0, end }));
}

/** The attributes that are wanted, but for those that score too low. */
function scoreAttributes(detector: Detector, request: CommentRequest, whole: Analysis): [string, AttributeScores][] {
  const { text, html, wanted, bySentence } = request;
  const ranges = bySentence ? sentencesOf(text, html) : [{ start: 0, end: text.length }];
  const parts = ranges.flatMap(({ start, end }) => {
    if (ranges.length === 1) return { start, end, attributes: whole.attributes };
    const sentence = text.slice(start, end);
    const analysis = read(detector, sentence, html);
    return isForeign(sentence, analysis) ? [] : { start, end, attributes: analysis.attributes };
  });
  const scale = scaleOf(whole.model);
  const scoreOf = (attribute: Attribute, { attributes }: Pick<Analysis, 'attributes'>): Score => ({
    value: onScale(scale?.[attribute] ?? [], attributes[attribute]),
    type: 'PROBABILITY',
  });
  return wanted.flatMap(({ name, attribute, least }) => {
    const summaryScore = scoreOf(attribute, whole);
    if (summaryScore.value < least) return [];
    const spanScores = parts
      .map((part) => ({ begin: part.start, end: part.end, score: scoreOf(attribute, part) }))
      .filter(({ score }) => score.value >= least);
    return [[name, { spanScores, summaryScore }]];
  });
}

const read = ({ analyze }: Detector, text: string, html: boolean): Analysis =>
  analyze(text, html ? { markup: 'html' } : undefined);

export function analyzeComment(detector: Detector, body: object): CommentResponse {
  const request = readRequest(body);
  const { text, html, wanted, languages: stated, dropUnsupported, clientToken } = request;
  const whole = read(detector, text, html);
  const { languages: known = ['en'] } = detector;
  const foreign = isForeign(text, whole);
  const detectedLanguages = [foreign ? 'und' : languageOf(text, html ? 'html' : undefined, known)];
  const languages = stated.length > 0 ? stated : detectedLanguages;
  const readable = stated.length > 0 ? stated.some((tag) => known.includes(baseLanguage(tag))) : !foreign;
  if (!readable && !dropUnsupported) {
    const [{ name: attribute }] = wanted;
    throw new Refusal(400, `Attribute ${attribute} does not support request languages: ${languages.join(', ')}`, {
      errorType: 'LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE',
      languageNotSupportedByAttributeError: { detectedLanguages: languages, attribute },
    });
  }
  const scores = readable ? scoreAttributes(detector, request, whole) : [];
  const attributeScores = scores.length > 0 ? Object.fromEntries(scores) : undefined;
  return { attributeScores, languages, detectedLanguages, clientToken };
}
