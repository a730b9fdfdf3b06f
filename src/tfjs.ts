// toxspan/tfjs: the pipeline steps and the layers that run on TensorFlow.js.
import * as tf from '@tensorflow/tfjs';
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
import { biLstm } from './steps/encoders/bilstm.js';
import { charCnn, charLstm } from './steps/encoders/characters.js';
import { transformer } from './steps/encoders/transformer/index.js';
import { wordEmbeddings } from './steps/encoders/word-embeddings.js';
import { biaffineHead } from './steps/heads/biaffine.js';
import { biaffineDecoder } from './steps/heads/biaffine-decoder.js';

export { tfjsBackend } from './backends/tfjs.js';
export type { BiaffineLayerOptions } from './layers/biaffine.js';
export type { CrfLayerOptions } from './layers/crf.js';
export type { LayerOptions } from './layers/sequence-layer.js';
export type { BiLstmOptions } from './steps/encoders/bilstm.js';
export type { CharCnnOptions, CharLstmOptions } from './steps/encoders/characters.js';
export * from './steps/encoders/transformer/index.js';
export type { WordEmbeddingsOptions } from './steps/encoders/word-embeddings.js';
export { readWordVectors, type WordVectorOptions, type WordVectors } from './steps/encoders/word-vectors.js';
export type { BiaffineHeadOptions } from './steps/heads/biaffine.js';
export type { BiaffineDecoderOptions, SpanOutput } from './steps/heads/biaffine-decoder.js';
export { crfHead, softmaxHead } from './steps/heads/tagging.js';
export {
  BiaffineLayer,
  BiLstmLayer,
  biaffineDecoder,
  biaffineHead,
  biLstm,
  CharCnnLayer,
  CharLstmLayer,
  CrfLayer,
  charCnn,
  charLstm,
  LayerMixLayer,
  SequenceDropoutLayer,
  WordEmbeddingsLayer,
  wordEmbeddings,
};

/** The factories of this entry point's steps, by saved name, for loading a model. */
export const tfjsSteps = {
  'biaffine-decoder': biaffineDecoder,
  'biaffine-head': biaffineHead,
  bilstm: biLstm,
  'char-cnn': charCnn,
  'char-lstm': charLstm,
  transformer,
  'word-embeddings': wordEmbeddings,
};

/** Lets `tf.loadLayersModel` read models that hold these layers. Call it once, before loading. */
export function registerLayers(): void {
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
