// Runs the network in the middle of each call: at once, or in a batch that calls share.
import { mapValues } from '../common/records.js';
import { type Call, callsOf, type Model, type StartCall } from './calls.js';
import type { AsyncDetector, Detector } from './detector.js';
import type { Logits, Network } from './networks/outputs.js';
import type { Passage } from './reading/passages.js';
import type { Word } from './reading/word.js';

/** `run` starts a call, has the network work on its passages, and finishes it. */
function functionsOf(model: Model, run: (start: () => Call) => unknown): unknown {
  return mapValues(
    callsOf(model),
    (start) =>
      (...given: Parameters<StartCall>) =>
        run(() => start(...given)),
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
