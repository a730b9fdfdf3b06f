// Runs the network in the middle of each call: at once, or in a batch that calls share.
import type { Later } from '../common/later.js';
import { mapValues } from '../common/records.js';
import { type Call, callsOf, type Model, type StartCall } from './calls.js';
import type { AsyncDetector, Detector } from './detector.js';
import type { Logits, Network } from './networks/outputs.js';
import type { Passage } from './reading/passages.js';
import type { Word } from './reading/word.js';

/** Gives each of a call's passages with its logits. */
export type Scorer = (passages: Iterable<Passage>) => Later<Iterable<[Passage, Logits]>>;

/** For a network that answers at once. It holds one passage at a time. */
export function oneByOne(network: Network): (passages: Iterable<Passage>) => Iterable<[Passage, Logits]> {
  return function* (passages) {
    for (const passage of passages) yield [passage, (network([passage.words]) as Logits[])[0]];
  };
}

/** For any network. The passages of all calls that are made in one turn go to it together. */
export function inBatches(network: Network): Scorer {
  let batch: { passages: Word[][]; logits: Promise<Logits[]> } | undefined;
  async function runSoon(passages: Word[][]): Promise<Logits[]> {
    await Promise.resolve();
    batch = undefined;
    return network(passages);
  }
  return async (given) => {
    const own = [...given];
    const passages = batch?.passages ?? [];
    batch ??= { passages, logits: runSoon(passages) };
    const first = passages.length;
    for (const { words } of own) passages.push(words);
    const logits = await batch.logits;
    return own.map((passage, i) => [passage, logits[first + i]]);
  };
}

/** `run` starts a call, has the network work on its passages, and finishes it. */
function functionsOf(model: Model, run: (start: () => Call) => unknown): unknown {
  return mapValues(
    callsOf(model),
    (start) =>
      (...given: Parameters<StartCall>) =>
        run(() => start(...given)),
  );
}

export function detectorOf(model: Model, network: Network): Required<Detector> {
  const logitsOf = oneByOne(network);
  const functions = functionsOf(model, (start) => {
    const { passages, finish } = start();
    return finish(logitsOf(passages));
  }) as Required<Detector>;
  return { ...functions, languages: model.languages };
}

export function asyncDetectorOf(model: Model, network: Network): Required<AsyncDetector> {
  const logitsOf = inBatches(network);
  return functionsOf(model, async (start) => {
    const { passages, finish } = start();
    return finish(await logitsOf(passages));
  }) as Required<AsyncDetector>;
}
