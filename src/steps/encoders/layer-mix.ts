// The learned mix of a network's layers, as in ELMo.
import * as tf from '@tensorflow/tfjs';

/** scale x the sum of softmax(weights)[i] x layers[i]. weights: [layers], which start at 0; scale: [1], at 1. */
export function mixLayers(layers: tf.Tensor[], weights: tf.Tensor, scale: tf.Tensor): tf.Tensor {
  const shares = tf.unstack(tf.mul(tf.softmax(weights), scale));
  return layers.map((layer, i) => tf.mul(layer, shares[i])).reduce((sum, term) => tf.add(sum, term));
}
