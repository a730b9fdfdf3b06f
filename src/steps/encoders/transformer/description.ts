// The one description of a transformer, which every supported family fits.

export const ACTIVATIONS = ['gelu', 'gelu_new', 'gelu_fast', 'gelu_pytorch_tanh', 'relu'] as const;
export type ActivationName = (typeof ACTIVATIONS)[number];

/** What a layer's weights are called, in the order that the layer uses them. */
type LayerNames = [
  /** Of the queries, keys and values, or of one layer that gives all three. */
  inputs: string[],
  attended: string,
  attentionNorm: string,
  expand: string,
  contract: string,
  outputNorm: string,
];

export interface Architecture {
  /** Python's classes are called this plus `Model`, `ForTokenClassification` and so on. */
  className: string;
  /** What the encoder's weights start with in a model that has a head. */
  prefix: string;
  layers: number;
  width: number;
  heads: number;
  innerWidth: number;
  activation: ActivationName;
  epsilon: number;
  vocabulary: number;
  dropout: { embedding: number; attention: number; attended: number; inner: number; output: number };
  /** The start of a layer's weight names. Layers with the same start share weights. */
  layerPrefix(layer: number): string;
  layerNames: LayerNames;
  embeddingNames: { words: string; norm?: string };
  /** Which weights have biases. All do if it is left out. */
  biases?: { attention: boolean; inner: boolean; norm: boolean };
  /** Each half of a layer normalises its input in place of its output, and the norm of this name follows the last layer. */
  finalNorm?: string;
  /** The inner layer has a second half, which multiplies the activated first. */
  gated?: boolean;
  /** The default window, where the model's limit would take too much memory. */
  window?: number;
  /** Learned positions, the first of which is row `first`, and token types if there are any. */
  absolute?: { positions: number; first: number; types: number; width: number; projection?: string };
  /** XLNet's positions. */
  relative?: { clamp: number };
  /** The name of MPNet's table of scores by distance, which all layers share. */
  distanceBias?: string;
  /** For each layer: the base of its rotary positions, and how far a subword sees to each side. */
  rotary?: { theta: number; reach: number }[];
}
