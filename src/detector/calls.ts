// A call's way through a detector: it reads the text, waits for the network, scores, decides and shows the verdict.
import { OptionError } from '../common/errors.js';
import { type Detail, decide } from './decide.js';
import type { AsyncDetector } from './detector.js';
import type { Settings } from './model.js';
import type { Logits } from './networks/outputs.js';
import { Censoring, type CensorOptions, checked, Options } from './options.js';
import { textReader } from './read.js';
import { foreignWords } from './reading/language.js';
import type { Passage } from './reading/passages.js';
import { ScoredPassage } from './score.js';
import { analysisOf, censored, type Decided, highlighted, judgementOf, segmentsOf, spansOf } from './show.js';

export type Model = Settings & { id: string };

/** A call whose text has been read. It goes on once it is given each passage's logits. */
export interface Call {
  passages: Iterable<Passage>;
  finish(logits: Iterable<[Passage, Logits]>): unknown;
}

export type StartCall = (text: string, options?: CensorOptions, thresholds?: readonly number[]) => Call;

// A generator that is declared anew in each call costs as much as reading a short text.
function* scored(all: Iterable<[Passage, Logits]>, model: Model, assumeToxic?: boolean): Generator<ScoredPassage> {
  for (const [passage, logits] of all) yield new ScoredPassage(passage, logits, model, assumeToxic);
}

/** Each of a detector's functions, up to where it needs the network. */
export function callsOf(model: Model): Record<keyof AsyncDetector, StartCall> {
  const read = textReader(model.dictionary);
  const foreign = foreignWords(model.dictionary, model.languages);

  /** `caller` is the name in errors. With `thresholds`, the text is decided and shown at each. */
  function start(caller: string, show: (call: Decided) => unknown, detail: Detail = {}) {
    return (text: string, given?: CensorOptions, thresholds?: readonly number[]): Call => {
      const options = checked(caller, caller === 'censor' ? Censoring : Options, given);
      if (options.mask !== undefined && options.replace !== undefined)
        throw new OptionError('censor: give mask or replace, not both');
      const reading = read(caller, text, options);
      function shown(passages: Iterable<ScoredPassage>, rules = options): unknown {
        const verdict = decide(reading.text, passages, model, rules, detail);
        return show({ text, options, reading, verdict, model: model.id });
      }
      return {
        passages: reading.passages,
        finish(logits) {
          if (!thresholds) return shown(scored(logits, model, options.assumeToxic));
          const passages = [...scored(logits, model, options.assumeToxic)];
          return thresholds.map((threshold) => shown(passages, { ...options, threshold }));
        },
      };
    };
  }
  // `texts.map(detect)` passes a third argument too.
  const once = (...how: Parameters<typeof start>): StartCall => {
    const call = start(...how);
    return (text, options) => call(text, options);
  };

  return {
    detect: once('detect', spansOf),
    analyze: once('analyze', analysisOf, { foreign, allWords: true }),
    censor: once('censor', censored),
    highlight: once('highlight', highlighted),
    segments: once('segments', segmentsOf),
    judge: once('detect', judgementOf, { foreign }),
    sweep: start('detect', spansOf),
  };
}
