// toxspan/tfjs: the pipeline steps and the layers that run on TensorFlow.js.
import * as tf from '@tensorflow/tfjs';
import { BiaffineLayer } from './biaffine/scorer.js';
import { CrfLayer } from './crf/layer.js';
import { biLstm } from './encoders/bilstm.js';
import { charCnn, charLstm } from './encoders/characters.js';
import {
  BiLstmLayer,
  CharCnnLayer,
  CharLstmLayer,
  LayerMixLayer,
  SequenceDropoutLayer,
  WordEmbeddingsLayer,
} from './encoders/layers.js';
import { transformer } from './encoders/transformer/index.js';
import { wordEmbeddings } from './encoders/word-embeddings.js';
import { biaffineHead } from './heads/biaffine.js';
import { biaffineDecoder } from './heads/biaffine-decoder.js';

export { tfjsBackend } from './backends/tfjs.js';
export type { LayerOptions } from './backends/tfjs-layer.js';
export type { BiaffineLayerOptions } from './biaffine/scorer.js';
export type { CrfLayerOptions } from './crf/layer.js';
export type { BiLstmOptions } from './encoders/bilstm.js';
export type { CharCnnOptions, CharLstmOptions } from './encoders/characters.js';
export * from './encoders/transformer/index.js';
export type { WordEmbeddingsOptions } from './encoders/word-embeddings.js';
export { readWordVectors, type WordVectorOptions, type WordVectors } from './encoders/word-vectors.js';
export type { BiaffineHeadOptions } from './heads/biaffine.js';
export type { BiaffineDecoderOptions, SpanOutput } from './heads/biaffine-decoder.js';
export { crfHead, softmaxHead } from './heads/tagging.js';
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
