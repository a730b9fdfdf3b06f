// The interfaces of a pipeline's steps. A step is a description; `create` makes the module that holds its weights.
import type { Backend, Floats } from '../backends/backend.js';
import type { JsonObject } from '../common/schema.js';
import type { Random } from '../kernels/random.js';
import type { ScoredSpan, Span, Token } from '../spans/types.js';
import type { Parameter } from './parameter.js';

/** What is saved of a step. Loading calls the factory of that `name` with the `config`. */
export interface Step {
  readonly name: string;
  readonly config?: JsonObject;
  /** What the back end must provide: `tfjs`, `onnx`, or `ops`, which toxspan's own back ends all have. */
  readonly requires?: string;
}

export interface Tokenizer extends Step {
  /** Raise it when the same config gives other tokens. A model saved with another version is refused. */
  readonly version?: number;
  /** The tokens in text order, with their places in `text`. */
  tokenize(text: string): Token[];
}

/** A tokenized text. Steps never see one without tokens. */
export interface TokenizedText {
  text: string;
  tokens: Token[];
}

/** What a step learns before training starts. `state` and `files` are saved with the model. */
export interface Fitted<State> {
  state?: State;
  files?: Record<string, Uint8Array>;
  /** Starting values, by parameter name. */
  weights?: ReadonlyMap<string, Floats>;
}

/** How a step's weights start, and how they are trained. */
export interface ParameterOptions {
  /** One starting value a call; zeros if left out. Saved or fitted weights take its place. */
  init?: (random: Random) => number;
  /** The step's name if left out. */
  group?: string;
  /** True if left out. */
  trainable?: boolean;
  /** The rate that suits these weights under Adam. Used only when training is given no `learningRate`. */
  learningRate?: number;
  /**
   * The axes that hold one equal block for each of the head's `tags`.
   * @internal
   */
  tagAxes?: number[];
}

/** What every step's `create` is given. */
export interface ModuleContext<Value = unknown> {
  backend: Backend<Value>;
  /** The width of the rows that the step is given; 0 for a step under `embed`. */
  inputWidth: number;
  /** Declares weights. Names are the step's own; the model adds a prefix. */
  parameter(name: string, shape: number[], options?: ParameterOptions): Parameter;
}

/** What an encoder's `create` is given: also the `state` and `files` that its `fit` returned. */
export interface EncoderContext<State = unknown, Value = unknown> extends ModuleContext<Value> {
  state: State;
  files: Record<string, Uint8Array>;
  /** Set for a pipeline's only encoder, which may then give the head's scores itself: this many a token. */
  scoreWidth?: number;
}

/** What a head's `create` is given. */
export interface HeadContext<Value = unknown> extends ModuleContext<Value> {
  /** Empty when spans have none. */
  labels: readonly string[];
  /** Whether the input is the head's scores already. */
  scored?: boolean;
}

/** One batch. Its tokens are packed: a value has a row for each token, text after text, with no padding. */
export interface Pass {
  /** Tokens in each text, all 1 or more. */
  lengths: number[];
  training: boolean;
  /** The only source of randomness, so that runs repeat. */
  random: Random;
}

/** Gives each token a vector: from the text, under `embed`, or from the step before, under `encode`. */
export interface Encoder<State = unknown, Prepared = unknown, Value = unknown> extends Step {
  readonly reads: 'text' | 'vectors';
  /** Called once, before a new model's first training: builds a vocabulary, or reads pretrained files. */
  fit?(documents: readonly TokenizedText[], backend: Backend<Value>): Fitted<State> | Promise<Fitted<State>>;
  /** Declares the weights, for a new model and for one that is loaded. */
  create(context: EncoderContext<State, Value>): EncoderModule<Prepared, Value>;
}

/** An encoder with its weights. */
export interface EncoderModule<Prepared = unknown, Value = unknown> {
  readonly width: number;
  /** Says that the vectors are the head's scores, `scoreWidth` a token, and need no projection. */
  readonly scored?: boolean;
  /**
   * What to save from now on, in place of the state that it was made from.
   * @internal
   */
  readonly renewedState?: unknown;
  /** Throws if the texts are too much for one batch. It is asked before any step has worked on them. */
  check?(documents: readonly TokenizedText[]): void;
  /** The work that trained weights do not change, one result a document. Training keeps it across epochs. */
  prepare?(documents: readonly TokenizedText[]): Prepared[] | Promise<Prepared[]>;
  /**
   * About how many floats a training pass holds, where that is far more than the step's result.
   * @internal
   */
  heldFloats?(lengths: number[], prepared: Prepared[]): number;
  /** input: [tokens, inputWidth], undefined under `embed`. Returns [tokens, width]. */
  forward(pass: Pass & { input: Value; prepared: Prepared[] }): Value;
}

/** One reading of a text's gold spans. Soft targets give several. `weight` multiplies its loss. */
export interface Labelling {
  spans: Span[];
  weight: number;
}

/**
 * What a head or decoder that can give nested spans has.
 * @internal
 */
export interface Nesting<Self> {
  /** Whether its options left that to the training data. */
  readonly open: boolean;
  /** The same step with the option set. */
  set(nested: boolean): Self;
}

/** Turns token vectors into scores, and scores into a loss. */
export interface Head<Target = unknown, Output = unknown, Value = unknown> extends Step {
  /** The kind of output, such as `tags`. The decoder must read the same kind. */
  readonly output: string;
  /** Used when the pipeline names none. */
  readonly decoder: Decoder<Output>;
  /** How many scores it takes for a token, if an only encoder may give them itself. */
  scoreWidth?(labels: readonly string[]): number;
  /**
   * What its scores stand for, so that their weights can be found again under other labels.
   * @internal
   */
  tags?(labels: readonly string[]): string[];
  /** @internal */
  readonly nesting?: Nesting<Head<Target, Output, Value>>;
  /** Declares the weights, for a new model and for one that is loaded. */
  create(context: HeadContext<Value>): HeadModule<Target, Output, Value>;
}

/** A head with its weights. */
export interface HeadModule<Target = unknown, Output = unknown, Value = unknown> {
  /** Throws if the texts are too much for one batch. It is asked before any step has worked on them. */
  check?(documents: readonly TokenizedText[]): void;
  /** @internal */
  heldFloats?(lengths: number[]): number;
  /** Training keeps it across epochs. */
  target(document: TokenizedText, gold: readonly Labelling[]): Target;
  /** input: [tokens, inputWidth]. Returns the batch's scores, in a layout of the head's choice. */
  forward(pass: Pass & { input: Value }): Value;
  /** The loss summed over the batch, and its gradient by the scores. */
  loss(scores: Floats, lengths: number[], targets: Target[]): { loss: number; gradient: Float32Array };
  /** What the decoder reads, one a text. */
  outputs(scores: Floats, lengths: number[]): Output[];
  /** Each token with its probability of lying in a span. A head without it can vote in an ensemble, but no more. */
  probabilities?(output: Output, document: TokenizedText): ScoredSpan[];
}

/**
 * A head that finds no spans, such as `textHead`. It learns from whatever an example has under its name in `targets`,
 * and its outputs are returned as they are.
 */
export interface ScoreHead<Gold = unknown, Target = unknown, Output = unknown, Value = unknown> extends Step {
  /** Declares the weights, for a new model and for one that is loaded. */
  create(context: ModuleContext<Value>): Omit<HeadModule<Target, Output, Value>, 'target' | 'probabilities'> & {
    /** What `loss` reads of one example. Training keeps it across epochs. */
    target(document: TokenizedText, gold: Gold): Target;
  };
}

export interface Decoder<Output = unknown> extends Step {
  readonly reads: string;
  /** @internal */
  readonly nesting?: Nesting<Decoder<Output>>;
  /** One text's spans, from the head's output. */
  decode(output: Output, document: TokenizedText): Span[];
}
