// One pass of a back end through several heads, each of which reads some of the batch's texts.
import { type Backend, compute, type Floats, runPass } from '../backends/backend.js';
import { concat, gather, reshape } from '../backends/ops.js';
import { after, type Later } from '../common/later.js';
import { joinFloats } from '../kernels/scores.js';
import type { HeadModule, Pass } from '../steps/types.js';

/** A head's part in a batch: the texts that it reads, and their lengths. */
export interface Share {
  head: HeadModule;
  texts: number[];
  lengths: number[];
}

/** From each share's scores, the loss's gradient by them. */
export type Backward = (scores: Floats[]) => Float32Array[];

/** Returns each share's scores. `encode` gives the batch's vectors. With `backward`, the weights get their gradients. */
export function runHeads(
  backend: Backend,
  encode: () => unknown,
  shares: Share[],
  pass: Pass,
  backward?: Backward,
): Later<Floats[]> {
  // A pass has one result, so the scores of several heads travel as one row.
  let shapes: number[][] | undefined;
  const forward = (): unknown => {
    const all = encode();
    const scores = shares.map(({ head, texts, lengths }) => {
      const some = (): unknown => compute(backend, [all], (_, [x]) => gather(x, rowsOf(texts, pass.lengths)));
      return head.forward({ ...pass, lengths, input: texts.length === pass.lengths.length ? all : some() });
    });
    if (scores.length === 1) return scores[0];
    return compute(backend, scores, (_, nodes) => {
      shapes = nodes.map(({ shape }) => shape);
      return concat(nodes.map((node) => reshape(node, node.rows * node.width)));
    });
  };
  const split = (result: Floats): Floats[] => {
    let end = 0;
    const part = (shape: number[]): Floats => {
      const start = end;
      end += shape.reduce((a, b) => a * b, 1);
      return { data: result.data.subarray(start, end), shape };
    };
    return shapes?.map(part) ?? [result];
  };
  return after(runPass(backend, forward, backward && ((result) => joinFloats(backward(split(result))))), split);
}

/** The packed rows of some of a batch's texts. */
function rowsOf(texts: readonly number[], lengths: readonly number[]): number[] {
  const starts = [0];
  for (const length of lengths) starts.push(starts[starts.length - 1] + length);
  return texts.flatMap((text) => Array.from({ length: lengths[text] }, (_, i) => starts[text] + i));
}
