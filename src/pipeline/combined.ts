// An ensemble that was opened from a folder, and so must stand where a model does.
import type { Files } from '../common/bytes.js';
import { ToxspanError } from '../common/errors.js';
import type { SpanScores } from '../metrics/index.js';
import type { Example, ScoredSpan, Span } from '../spans/types.js';
import type { Input } from './documents.js';
import { type EnsembleOptions, ensemble, readBoth } from './ensemble.js';
import { Model, type PredictOptions, type Predictor, type Reading } from './model.js';
import type { Network } from './network.js';

function refuse(what: string): never {
  throw new ToxspanError(`an ensemble ${what}; load one of its members for that`);
}

export class CombinedModel extends Model {
  readonly #members: readonly Model[];
  readonly #ensemble: Predictor;

  constructor(members: readonly Model[], options: EnsembleOptions) {
    super(members[0].parts);
    this.#members = members;
    this.#ensemble = ensemble(members, options);
  }

  override get labels(): readonly string[] {
    return [...new Set(this.#members.flatMap(({ labels }) => labels))].sort();
  }

  override predict(texts: readonly Input[], options?: PredictOptions): Promise<Span[][]> {
    return this.#ensemble.predict(texts, options);
  }

  override evaluate(examples: readonly Example[], options?: PredictOptions): Promise<SpanScores> {
    return this.#ensemble.evaluate(examples, options);
  }

  override probabilities(...given: [texts: readonly Input[]]): Promise<ScoredSpan[][]> {
    return this.#ensemble.probabilities(...given);
  }

  override read(texts: readonly Input[]): Promise<Reading[]> {
    return readBoth(this.#ensemble, texts);
  }

  override get network(): Network {
    return refuse('has no weights of its own');
  }

  override async train(): Promise<never> {
    return refuse('cannot be trained');
  }

  override save(): Files {
    return refuse('has no files of its own');
  }
}
