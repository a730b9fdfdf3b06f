// The `toxspan/tfjs` entry point: the TensorFlow.js back end and layers, and the neural steps with tensors as their values.

import * as tf from '@tensorflow/tfjs';
import { noOptions } from './common/choices.js';
import { BiaffineLayer } from './layers/biaffine.js';
import { CrfLayer } from './layers/crf.js';
import {
  BiLstmLayer,
  CharCnnLayer,
  CharLstmLayer,
  LayerMixLayer,
  SequenceDropoutLayer,
  WordEmbeddingsLayer,
} from './layers/encoders.js';
import * as neural from './neural.js';
import type { CharCnnOptions, CharLstmOptions } from './steps/encoders/characters.js';
import type { Encoder } from './steps/types.js';

export { tfjsBackend } from './backends/tfjs.js';
export type { BiaffineLayerOptions } from './layers/biaffine.js';
export type { CrfLayerOptions } from './layers/crf.js';
export type { LayerOptions } from './layers/sequence-layer.js';
export {
  type BiaffineDecoderOptions,
  type BiaffineHeadOptions,
  type BiLstmOptions,
  biaffineDecoder,
  type CharCnnOptions,
  type CharLstmOptions,
  crfHead,
  neuralSteps as tfjsSteps,
  readWordVectors,
  type SpanOutput,
  softmaxHead,
  type TransformerOptions,
  type WordEmbeddingsOptions,
  type WordVectorOptions,
  type WordVectors,
  wordEmbeddings,
} from './neural.js';
export {
  BiaffineLayer,
  BiLstmLayer,
  CharCnnLayer,
  CharLstmLayer,
  CrfLayer,
  LayerMixLayer,
  SequenceDropoutLayer,
  WordEmbeddingsLayer,
};

type CharacterStep<Options> = (
  options?: Options & { minCount?: number },
) => Encoder<{ characters: string[] }, string[], tf.Tensor>;

/** `biaffineHead` of `toxspan/neural`, typed for tensors. */
export const biaffineHead = neural.biaffineHead<tf.Tensor>;
/** `biLstm` of `toxspan/neural`, typed for tensors. */
export const biLstm = neural.biLstm<tf.Tensor>;
/** `charCnn` of `toxspan/neural`, typed for tensors. */
export const charCnn: CharacterStep<CharCnnOptions> = neural.charCnn;
/** `charLstm` of `toxspan/neural`, typed for tensors. */
export const charLstm: CharacterStep<CharLstmOptions> = neural.charLstm;
/** `transformer` of `toxspan/neural`, typed for tensors. */
export const transformer = neural.transformer<tf.Tensor>;

/** Lets `tf.loadLayersModel` read models that hold these layers. Call it once, before loading. */
export function registerLayers(): void {
  noOptions('registerLayers', arguments[0]);
  const layers = [
    BiaffineLayer,
    BiLstmLayer,
    CharCnnLayer,
    CharLstmLayer,
    CrfLayer,
    LayerMixLayer,
    SequenceDropoutLayer,
    WordEmbeddingsLayer,
  ];
  for (const layer of layers) tf.serialization.SerializationMap.register<tf.layers.Layer>(layer);
}
