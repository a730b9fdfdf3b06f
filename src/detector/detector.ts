// A detector's functions. Each reads a text, scores its words, decides, and shows the verdict.
import { asFiles, type GivenFiles } from '../common/bytes.js';
import { noOptions } from '../common/choices.js';
import { OptionError, ToxspanError } from '../common/errors.js';
import { mapValues } from '../common/records.js';
import { decide } from './decide.js';
import { DETECTOR, loadDetectorModel } from './format.js';
import type { Settings } from './model.js';
import type { Logits, Network } from './networks/outputs.js';
import { Censoring, type CensorOptions, checked, type DetectOptions, Options } from './options.js';
import { textReader } from './read.js';
import { foreignWords } from './reading/language.js';
import type { Passage } from './reading/passages.js';
import type { Word } from './reading/word.js';
import type { ToxicSpan } from './rules/spans.js';
import { type ScoredPassage, score } from './score.js';
import {
  type Analysis,
  analysisOf,
  censored,
  type Decided,
  highlighted,
  type Judgement,
  judgementOf,
  type Segment,
  segmentsOf,
  spansOf,
} from './show.js';

export interface Detector {
  /**
   * The toxic spans of a text, in text order. O(text).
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
  /** @internal The ISO 639-1 codes of the languages that it was trained for. */
  languages?: readonly string[];
  /** @internal What `analyze` says of the whole text, without the cost of listing its words. */
  judge?(text: string, options?: DetectOptions): Judgement;
}

/** The functions of a `Detector`, each of which gives a promise. Calls that are made together share their batches. */
export type AsyncDetector = {
  [Name in keyof Omit<Detector, 'languages'>]: (
    ...given: Parameters<Required<Detector>[Name]>
  ) => Promise<ReturnType<Required<Detector>[Name]>>;
};

type Model = Settings & { id: string };

/** Each function: the name in its errors, what it needs beyond spans, and how it shows the verdict. */
const FUNCTIONS: Record<
  keyof AsyncDetector,
  { caller: string; needs?: 'unscored' | 'words'; show(call: Decided): unknown }
> = {
  detect: { caller: 'detect', show: spansOf },
  judge: { caller: 'detect', needs: 'unscored', show: judgementOf },
  analyze: { caller: 'analyze', needs: 'words', show: analysisOf },
  censor: { caller: 'censor', show: censored },
  highlight: { caller: 'highlight', show: highlighted },
  segments: { caller: 'segments', show: segmentsOf },
};

/** A call whose text has been read. It goes on once it is given each passage's logits. */
interface Call {
  passages: Iterable<Passage>;
  finish(logits: Iterable<[Passage, Logits]>): unknown;
}

/** `run` has the network work on a call's passages, and finishes it. */
function functionsOf(model: Model, run: (start: () => Call) => unknown): unknown {
  const read = textReader(model.dictionary);
  const foreign = foreignWords(model.dictionary, model.languages);
  return mapValues(
    FUNCTIONS,
    ({ caller, needs, show }) =>
      (text: string, given?: CensorOptions) =>
        run(() => {
          const options = checked(caller, caller === 'censor' ? Censoring : Options, given);
          if (options.mask !== undefined && options.replace !== undefined)
            throw new OptionError('censor: give mask or replace, not both');
          const reading = read(caller, text, options);
          function* scored(all: Iterable<[Passage, Logits]>): Generator<ScoredPassage> {
            for (const [passage, logits] of all) yield score(passage, logits, model, options.assumeToxic);
          }
          const detail = { allWords: needs === 'words', foreign: needs && foreign };
          return {
            passages: reading.passages,
            finish(logits) {
              const verdict = decide(reading.text, scored(logits), model, options, detail);
              return show({ text, options, reading, verdict, model: model.id });
            },
          };
        }),
  );
}

/** For a network that answers at once. It holds one passage at a time. */
export function detectorOf(model: Model, network: Network): Required<Detector> {
  function* logitsOf(passages: Iterable<Passage>): Generator<[Passage, Logits]> {
    for (const passage of passages) yield [passage, (network([passage.words]) as Logits[])[0]];
  }
  const functions = functionsOf(model, (start) => {
    const { passages, finish } = start();
    return finish(logitsOf(passages));
  }) as Required<Detector>;
  return { ...functions, languages: model.languages };
}

/** For any network. The passages of all calls that are made in one turn go to it together. */
export function asyncDetectorOf(model: Model, network: Network): Required<AsyncDetector> {
  let batch: { passages: Word[][]; logits: Promise<Logits[]> } | undefined;
  async function runSoon(passages: Word[][]): Promise<Logits[]> {
    await Promise.resolve();
    batch = undefined;
    return network(passages);
  }
  return functionsOf(model, async (start) => {
    const call = start();
    const own = [...call.passages];
    const passages = batch?.passages ?? [];
    batch ??= { passages, logits: runSoon(passages) };
    const first = passages.length;
    for (const { words } of own) passages.push(words);
    const logits = await batch.logits;
    return call.finish(own.map((passage, i) => [passage, logits[first + i]]));
  }) as Required<AsyncDetector>;
}

/** Opens a detector from the bytes of the files that `toxspan train-detector` writes. It runs no code from them. */
export function createDetector(given: GivenFiles): Detector {
  noOptions('createDetector', arguments[1]);
  const files = asFiles(given);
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
  return detectorOf(model, model.network());
}
