// One pass of some windows through a transformer.
import * as tf from '@tensorflow/tfjs';
import type { Window } from '../../../preprocess/subwords/windows.js';
import type { Parameter } from '../../parameter.js';
import { activate } from './activations.js';
import { attend, blocksOf, product, type Scorer } from './attention.js';
import { dense, embed, normalize } from './dense.js';
import { dropout } from './dropout.js';
import type { Layer, Network } from './network.js';
import { distanceRows, relativeScorer } from './relative.js';
import type { Node, Run } from './tape.js';

/**
 * The last `count` hidden states, the embeddings being the first of all. `windows` go from longest to shortest.
 * Frozen parts run as in prediction: without dropout, and off the tape.
 */
export function hiddenStates(network: Network, windows: readonly Window[], count: number, training: Run): Node[] {
  const { architecture, words, absolute, layers } = network;
  const { heads, width, activation, dropout: rates, relative } = architecture;
  const packed = (read: (window: Window) => Iterable<number>): Int32Array =>
    new Int32Array(windows.flatMap((window) => [...read(window)]));
  const typeIds = packed((window) => window.typeIds);
  const lengths = windows.map(({ ids }) => ids.length);
  const blocks = blocksOf(lengths);
  const sinusoids = relative && distanceRows(lengths[0], width, relative.clamp);

  const embeddings = (run: Run): Node => {
    const lookUps: [Parameter, Int32Array][] = [[words, packed(({ ids }) => ids)]];
    if (absolute) lookUps.push([absolute.positions, packed(({ ids }) => ids.map((_, at) => absolute.first + at))]);
    if (absolute?.types) lookUps.push([absolute.types, typeIds]);
    const sum = embed(run, lookUps);
    const x = dropout(run, absolute ? normalize(run, [sum], absolute.norm) : sum, rates.embedding);
    return absolute?.projection ? dense(run, x, absolute.projection) : x;
  };

  const encode = (run: Run, layer: Layer, input: Node): Node => {
    const score: Scorer =
      layer.relative && sinusoids
        ? relativeScorer(run, layer.relative, dropout(run, sinusoids, rates.embedding), typeIds)
        : (queries, keys) => product(run, queries, keys, true);
    const projected = [layer.query, layer.key, layer.value].map((weights) => dense(run, input, weights));
    const attended = dense(
      run,
      attend(run, projected, { heads, blocks, score, rate: rates.attention }),
      layer.attended,
    );
    const x = normalize(run, [dropout(run, attended, rates.attended), input], layer.attentionNorm);
    const inner = dropout(run, activate(run, dense(run, x, layer.expand), activation), rates.inner);
    return normalize(run, [dropout(run, dense(run, inner, layer.contract), rates.output), x], layer.outputNorm);
  };

  /** Off the tape, a part leaves nothing behind but its result. */
  const part = ({ trainable }: Parameter, compute: (run: Run) => Node): Node => {
    const run = trainable ? training : {};
    return run.tape ? compute(run) : { value: tf.tidy(() => compute(run).value), tracked: false };
  };

  const states = [part(words, embeddings)];
  for (const layer of layers)
    states.push(part(layer.query.weight, (run) => encode(run, layer, states[states.length - 1])));
  return states.slice(-count);
}
