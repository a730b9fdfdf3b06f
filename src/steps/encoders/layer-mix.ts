// The learned mix of a network's layers, as in ELMo.
import { linear, reshape, softmax } from '../../backends/ops.js';
import type { Node } from '../../backends/tape.js';

/**
 * scale x the sum of softmax(weights)[i] x layer i. `layers` has them one below another; weights: [layers], which
 * start at 0; scale: [1], at 1.
 */
export function mixLayers(layers: Node, weights: Node, scale: Node): Node {
  const flat = reshape(layers, (layers.rows * layers.width) / weights.width);
  return reshape(linear(linear(scale, softmax(weights)), flat), layers.width);
}
