// The accurate detector's network: a pipeline with a transformer.
import { after, inTurn } from '../../common/later.js';
import { batchesByLength } from '../../pipeline/documents.js';
import type { Network as Pipeline, Ready } from '../../pipeline/network.js';
import type { Dictionary } from '../reading/dictionary.js';
import { chosenLogits, exitAt } from './exit.js';
import type { Logits, Network } from './outputs.js';
import { showWords } from './shown.js';

/** `join` makes a passage's logits of what each of the pipeline's heads gave for it. Without `exitBelow`, none leaves early. */
export function transformerNetwork(
  pipeline: Pipeline,
  dictionary: Dictionary,
  join = ([logits]: unknown[]): Logits => logits as Logits,
  exitBelow?: number,
): Network {
  const withExit = exitBelow === undefined ? (ready: Ready): Ready => ready : exitAt(pipeline, exitBelow);
  return (passages) => {
    const documents = passages.map((words) => showWords(dictionary, words));
    const all = new Array<Logits>(passages.length);
    const run = (indices: number[]): unknown =>
      after(
        pipeline.outputsOf(
          pipeline.heads,
          indices.map((index) => withExit(pipeline.prepareNow(documents[index]), passages[index])),
        ),
        (heads) => {
          for (const [i, index] of indices.entries())
            all[index] = chosenLogits(join(heads.map((outputs) => outputs[i])), passages[index], exitBelow);
        },
      );
    return after(inTurn(batchesByLength(documents), run), () => all);
  };
}
