// Answers Perspective's comments:analyze with a detector.
import type { Attribute } from '../../detector/attributes.js';
import type { DetectOptions } from '../../detector/options.js';
import type { Analysis } from '../../detector/show.js';
import type { Range } from '../../spans/types.js';
import { Refusal } from './errors.js';
import { baseLanguage, isForeign, languageOf } from './languages.js';
import { type CommentRequest, readRequest } from './request.js';
import { onScale, scaleOf } from './scale.js';

/** What the server needs of a detector. */
export interface Judge {
  /** The ISO 639-1 codes of the languages that it was trained for. */
  languages: readonly string[];
  analyze(text: string, options?: DetectOptions): Promise<Analysis>;
}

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

/** Each sentence that can be read, by itself. */
async function readSentences(judge: Judge, { text, html }: CommentRequest): Promise<(Range & Analysis)[]> {
  const ranges = sentencesOf(text, html);
  if (ranges.length === 1) return [];
  const all = await Promise.all(
    ranges.map(async (range) => ({ ...range, ...(await read(judge, text.slice(range.start, range.end), html)) })),
  );
  return all.filter((sentence) => !isForeign(text.slice(sentence.start, sentence.end), sentence));
}

/** The attributes that are wanted, but for those that score too low. */
async function scoreAttributes(
  judge: Judge,
  request: CommentRequest,
  whole: Analysis,
): Promise<[string, AttributeScores][]> {
  const { text, wanted, bySentence } = request;
  const parts = bySentence ? await readSentences(judge, request) : [];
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
    // Clients read the first span, so without a sentence the whole text is one.
    if (spanScores.length === 0) spanScores.push({ begin: 0, end: text.length, score: summaryScore });
    return [[name, { spanScores, summaryScore }]];
  });
}

const read = ({ analyze }: Judge, text: string, html: boolean): Promise<Analysis> =>
  analyze(text, html ? { markup: 'html' } : undefined);

export async function analyzeComment(judge: Judge, body: object): Promise<CommentResponse> {
  const request = readRequest(body);
  const { text, html, wanted, languages: stated, dropUnsupported, clientToken } = request;
  const whole = await read(judge, text, html);
  const { languages: known } = judge;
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
  const scores = readable ? await scoreAttributes(judge, request, whole) : [];
  const attributeScores = scores.length > 0 ? Object.fromEntries(scores) : undefined;
  return { attributeScores, languages, detectedLanguages, clientToken };
}
