// The accurate detector's network: a pipeline with a transformer, whose outputs are averaged with the compact network's.
import { after, type Later } from '../../common/later.js';
import { logit } from '../../kernels/logistic.js';
import type { Network, Ready } from '../../pipeline/network.js';
import type { TagScores } from '../../steps/heads/viterbi.js';
import { LEARNED } from '../attributes.js';
import type { Dictionary } from '../reading/dictionary.js';
import { FIRST_ATTRIBUTE, LABELS, OUTPUTS, type RawNetwork, type RawOutputs } from './outputs.js';
import { showWords } from './shown.js';

/** For each output of a word: which of the pipeline's heads gives it, and the tag whose score it is, less that of `O`. */
export const WORD_OUTPUTS: [head: number, tag: string][] = [
  [0, 'I'],
  [1, 'I'],
  ...LABELS.map((label): [number, string] => [2, `I-${label}`]),
];
const TEXT_HEAD = 3;

/** Each passage's outputs, from a pipeline with the heads of training/heads.ts. */
export function pipelineOutputs(network: Network, batch: readonly Ready[]): Later<RawOutputs[]> {
  return after(network.outputsOf(network.heads, batch), (heads) => joinHeads(heads, batch));
}

function joinHeads(heads: unknown[][], batch: readonly Ready[]): RawOutputs[] {
  return batch.map(({ document: { tokens } }, text) => {
    const values = new Float32Array(tokens.length * OUTPUTS);
    WORD_OUTPUTS.forEach(([head, tag], output) => {
      const { emissions, crf } = heads[head][text] as TagScores;
      const [column, width] = [crf.tags.indexOf(tag), crf.tags.length];
      for (const word of tokens.keys())
        values[word * OUTPUTS + output] = emissions.data[word * width + column] - emissions.data[word * width];
    });
    const attributes = LEARNED.map((name) => logit((heads[TEXT_HEAD][text] as Record<string, number>)[name]));
    for (const word of tokens.keys()) values.set(attributes, word * OUTPUTS + FIRST_ATTRIBUTE);
    return { values, step: OUTPUTS };
  });
}

/** For a network whose back end answers at once. */
export const pipelineNetwork =
  (network: Network, dictionary: Dictionary): RawNetwork =>
  (passage) =>
    (pipelineOutputs(network, [network.prepareNow(showWords(dictionary, passage))]) as RawOutputs[])[0];

/** `share` is the first network's. They err on different texts, so their mean is better than either. */
export function blend(first: RawNetwork, second: RawNetwork, share: number): RawNetwork {
  return (passage) => {
    const [a, b] = [first(passage), second(passage)];
    const values = new Float32Array(passage.length * OUTPUTS).map((_, at) => {
      const [word, output] = [Math.floor(at / OUTPUTS), at % OUTPUTS];
      return share * a.values[word * a.step + output] + (1 - share) * b.values[word * b.step + output];
    });
    return { values, step: OUTPUTS };
  };
}
