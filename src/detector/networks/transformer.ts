// The accurate detector's network: a pipeline with a transformer.
import { after, inTurn } from '../../common/later.js';
import { batchesByLength } from '../../pipeline/documents.js';
import type { Network as Pipeline } from '../../pipeline/network.js';
import type { Dictionary } from '../reading/dictionary.js';
import type { Logits, Network } from './outputs.js';
import { showWords } from './shown.js';

/** `join` makes a passage's logits of what each of the pipeline's heads gave for it. */
export function transformerNetwork(
  pipeline: Pipeline,
  dictionary: Dictionary,
  join = ([logits]: unknown[]): Logits => logits as Logits,
): Network {
  return (passages) => {
    const documents = passages.map((words) => showWords(dictionary, words));
    const all = new Array<Logits>(passages.length);
    const run = (indices: number[]): unknown =>
      after(
        pipeline.outputsOf(
          pipeline.heads,
          indices.map((index) => pipeline.prepareNow(documents[index])),
        ),
        (heads) => {
          for (const [i, index] of indices.entries()) all[index] = join(heads.map((outputs) => outputs[i]));
        },
      );
    return after(inTurn(batchesByLength(documents), run), () => all);
  };
}
