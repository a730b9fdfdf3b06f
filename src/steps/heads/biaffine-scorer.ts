// The biaffine span scorer's ops, which the head and the TensorFlow.js layer share.
import * as v from 'valibot';
import { activate, concat, fused, gather, linear, product, reshape } from '../../backends/ops.js';
import type { Node } from '../../backends/tape.js';
import { layOutBands, scoreBands } from '../../biaffine/band.js';
import { dropoutRate, size } from '../../common/schema.js';
import { type Block, type Declare, drop } from '../block.js';
import { glorot } from '../init.js';

export interface BiaffineOptions {
  /** The width of the start and end networks; 150 by default. */
  hidden?: number;
  /** On their outputs; 0.2 by default. */
  dropout?: number;
  /** Of those networks; `linear` by default. */
  activation?: 'linear' | 'relu';
  /** The most tokens in a span. Memory is then length x maxWidth x classes, not length x length x classes. */
  maxWidth?: number;
}

export const biaffineEntries = {
  hidden: v.optional(size, 150),
  dropout: v.optional(dropoutRate, 0.2),
  activation: v.optional(v.picklist(['linear', 'relu']), 'linear'),
  maxWidth: v.optional(size),
};

type Config = v.InferOutput<v.ObjectSchema<typeof biaffineEntries, undefined>> & { classes: number };

/** Scores each span as start' U end + W [start; end] + b. Its rows are the cells of `layOutBands`. */
export function biaffineBlock(declare: Declare, inputWidth: number, config: Config): Block {
  const { classes, hidden, dropout, activation, maxWidth } = config;
  const sides = ['start', 'end'].map((side) => ({
    weight: declare(`${side}.weight`, [inputWidth, hidden], { init: glorot(inputWidth, hidden) }),
    bias: declare(`${side}.bias`, [hidden]),
  }));
  // With a 1 appended to the end vector, this weight holds U and W's start half, and the bias W's end half and b.
  const depth = hidden + 1;
  const weight = declare('biaffine.weight', [hidden, classes * depth], { tagAxes: [1] });
  const bias = declare('biaffine.bias', [classes * depth], { tagAxes: [0] });
  return {
    width: classes,
    forward(x, pass) {
      const { tape, rows } = x;
      const layout = layOutBands(pass.lengths, classes, maxWidth);
      const [start, end] = sides.map((side) => {
        const projected = linear(x, side.weight.on(tape), side.bias.on(tape));
        return drop(activation === 'relu' ? activate(projected, 'relu') : projected, pass, { rate: dropout });
      });
      const ones = tape.input({ data: new Float32Array(rows).fill(1), shape: [rows, 1] });
      const factors = [linear(start, weight.on(tape), bias.on(tape)), concat([end, ones])];
      if (tape.kernels.remote) return bandsByOps(factors[0], factors[1], layout, classes);
      return fused(factors, ([starts, ends]) => scoreBands(starts, ends, layout, classes, depth));
    },
  };
}

/** `scoreBands`, for a GPU: one batched product of blocks of start tokens, each with the end tokens that it can reach. */
function bandsByOps(starts: Node, ends: Node, { bands, cells }: ReturnType<typeof layOutBands>, classes: number): Node {
  const block = bands.reduce((most, { width }) => Math.max(most, width), 1);
  const reach = bands.some(({ length }) => length > block) ? 2 * block - 1 : block;
  const [left, right]: number[][] = [[], []];
  const picks = new Int32Array(cells * classes).fill(-1);
  for (const { firstToken, firstCell, length, width } of bands) {
    for (let first = 0; first < length; first += block) {
      for (let token = first; token < first + block; token++) {
        for (let label = 0; label < classes; label++) {
          for (let k = 0; k < Math.min(width, length - token); k++)
            picks[(firstCell + token * width + k) * classes + label] = left.length * reach + token - first + k;
          left.push(token < length ? (firstToken + token) * classes + label : -1);
        }
      }
      for (let token = first; token < first + reach; token++) right.push(token < length ? firstToken + token : -1);
    }
  }
  const scores = product(gather(reshape(starts, ends.width), left), gather(ends, right), right.length / reach, true);
  return reshape(gather(reshape(scores, 1), picks), classes);
}
