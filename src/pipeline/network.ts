// A plan brought to life: its modules and weights, and one pass through them.

import { type Backend, compute, type Floats } from '../backends/backend.js';
import { concat, gather, reshape } from '../backends/ops.js';
import { quote, ToxspanError } from '../common/errors.js';
import { type Random, seededRandom } from '../kernels/random.js';
import { joinFloats } from '../kernels/scores.js';
import { checkSpans } from '../spans/check.js';
import type { ScoredSpan, Span } from '../spans/types.js';
import { Parameter } from '../steps/parameter.js';
import type { EncoderModule, Fitted, HeadModule, ModuleContext, Pass, Step, TokenizedText } from '../steps/types.js';
import { findsSpans, type Plan } from './plan.js';
import type { SavedWeights } from './weights.js';

/** What a network holds besides its steps. */
export interface Learned {
  labels: readonly string[];
  /** Those of the other heads that find spans, by the head's name. */
  otherLabels?: Readonly<Record<string, readonly string[]>>;
  /** One for each encoder, `embed` first. */
  fitted: readonly Fitted<unknown>[];
}

/** A document with what each encoder prepared from it. */
export interface Ready {
  document: TokenizedText;
  prepared: unknown[];
}

/** A document that is ready to learn from: with a target for each head, or undefined for one that it does not teach. */
export type Lesson = Ready & { targets: ({ target: unknown } | undefined)[] };

/** A head's part in a batch: the texts that it reads, and their lengths. */
interface Share {
  head: HeadModule;
  texts: number[];
  lengths: number[];
}

const lengthsOf = (batch: readonly Ready[]): number[] => batch.map(({ document }) => document.tokens.length);

export class Network {
  readonly parameters: Parameter[] = [];
  /** The main head, and then those of `plan.heads`. */
  readonly heads: HeadModule[];
  readonly learned: Learned;
  readonly #encoders: EncoderModule[] = [];

  /** `start` is the random stream for a new model's weights, or a saved model's weights by their full names. */
  constructor(
    readonly plan: Plan,
    readonly backend: Backend,
    { labels, otherLabels = {}, fitted }: Learned,
    start: Random | ReadonlyMap<string, SavedWeights>,
  ) {
    this.learned = { labels, otherLabels, fitted: fitted.map(({ state, files }) => ({ state, files })) };
    const { embed, encode, head } = plan;
    const encoders = [...embed, ...encode];
    const others = Object.entries(plan.heads);
    const scoreWidth = encoders.length === 1 && others.length === 0 ? head.scoreWidth?.(labels) : undefined;
    let width = 0;
    encoders.forEach((encoder, index) => {
      const { state, files = {}, weights } = fitted[index];
      const beside = index < embed.length;
      const parameter = this.#declarer(`encoders.${index}`, encoder, start, weights);
      const module = encoder.create({ backend, inputWidth: beside ? 0 : width, parameter, state, files, scoreWidth });
      if (!(Number.isInteger(module.width) && module.width > 0)) {
        throw new ToxspanError(`the encoder ${quote(encoder.name)} has the width ${module.width}, not 1 or more`);
      }
      width = module.width + (beside ? width : 0);
      this.#encoders.push(module);
    });
    const parameter = this.#declarer('head', head, start);
    const scored = scoreWidth !== undefined && this.#encoders[0].scored;
    this.heads = [head.create({ backend, inputWidth: width, parameter, labels, scored })];
    for (const [name, other] of others) {
      const context = { backend, inputWidth: width, parameter: this.#declarer(`heads.${name}`, other, start) };
      this.heads.push(
        findsSpans(other) ? other.create({ ...context, labels: otherLabels[name] }) : other.create(context),
      );
    }
  }

  #declarer(
    prefix: string,
    step: Step,
    start: Random | ReadonlyMap<string, SavedWeights>,
    fitted?: ReadonlyMap<string, Floats>,
  ): ModuleContext['parameter'] {
    return (ownName, shape, { init, group = step.name, trainable = true, learningRate } = {}) => {
      const name = `${prefix}.${ownName}`;
      if (this.parameters.some((other) => other.name === name)) {
        throw new ToxspanError(`${quote(step.name)} declares the parameter ${quote(ownName)} twice`);
      }
      const given = typeof start === 'function' ? fitted?.get(ownName) : start.get(name);
      if (given && `${given.shape}` !== `${shape}`) {
        throw new ToxspanError(
          `the weights ${name} have the shape [${given.shape}], but ${step.name} needs [${shape}]`,
        );
      }
      if (!given && typeof start !== 'function')
        throw new ToxspanError(`the weights ${name} of ${step.name} are missing`);
      const zeros = new Float32Array(given ? 0 : shape.reduce((a, b) => a * b, 1));
      if (init) for (let i = 0; i < zeros.length; i++) zeros[i] = init(start as Random);
      const parameter = new Parameter(name, given?.data ?? zeros, shape, group, trainable, learningRate);
      this.parameters.push(parameter);
      return parameter;
    };
  }

  #check(documents: readonly TokenizedText[]): void {
    for (const module of [...this.#encoders, ...this.heads]) module.check?.(documents);
  }

  async prepare(documents: readonly TokenizedText[]): Promise<Ready[]> {
    const results: (unknown[] | undefined)[] = [];
    // A text that is past a limit on its own is refused before anything works on it.
    for (const document of documents) this.#check([document]);
    for (const encoder of this.#encoders) results.push(await encoder.prepare?.(documents));
    return documents.map((document, i) => ({ document, prepared: results.map((result) => result?.[i]) }));
  }

  /** The same for one document, where no encoder's `prepare` returns a promise. */
  prepareNow(document: TokenizedText): Ready {
    this.#check([document]);
    return { document, prepared: this.#encoders.map((encoder) => (encoder.prepare?.([document]) as unknown[])?.[0]) };
  }

  #encode(batch: readonly Ready[], pass: Pass): unknown {
    const run = (index: number, input?: unknown): unknown =>
      this.#encoders[index].forward({ ...pass, input, prepared: batch.map(({ prepared }) => prepared[index]) });
    const embedded = this.plan.embed.map((_, index) => run(index));
    let input = embedded.length === 1 ? embedded[0] : this.backend.concat(embedded);
    for (let index = embedded.length; index < this.#encoders.length; index++) input = run(index, input);
    return input;
  }

  /** One pass. Returns each share's scores. With `backward`, it takes their gradients back to the weights. */
  #run(
    batch: readonly Ready[],
    shares: Share[],
    pass: Pass,
    backward?: (scores: Floats[]) => Float32Array[],
  ): Floats[] {
    const { backend } = this;
    this.#check(batch.map(({ document }) => document));
    // A pass has one result, so the scores of several heads travel as one row.
    let shapes: number[][] | undefined;
    const forward = (): unknown => {
      const all = this.#encode(batch, pass);
      const scores = shares.map(({ head, texts, lengths }) => {
        const some = (): unknown => compute(backend, [all], (_, [x]) => gather(x, rowsOf(texts, pass.lengths)));
        return head.forward({ ...pass, lengths, input: texts.length === batch.length ? all : some() });
      });
      if (scores.length === 1) return scores[0];
      return compute(backend, scores, (_, nodes) => {
        shapes = nodes.map(({ shape }) => shape);
        return concat(nodes.map((node) => reshape(node, node.rows * node.width)));
      });
    };
    const split = (result: Floats): Floats[] => {
      let end = 0;
      const part = (shape: number[]): Floats => {
        const start = end;
        end += shape.reduce((a, b) => a * b, 1);
        return { data: result.data.subarray(start, end), shape };
      };
      return shapes?.map(part) ?? [result];
    };
    return split(backend.run(forward, backward && ((result) => joinFloats(backward(split(result))))));
  }

  /** For each of these heads, its output for each text. */
  outputsOf(heads: readonly HeadModule[], batch: readonly Ready[]): unknown[][] {
    const lengths = lengthsOf(batch);
    const shares = heads.map((head) => ({ head, texts: [...batch.keys()], lengths }));
    const scores = this.#run(batch, shares, { lengths, training: false, random: seededRandom() });
    return heads.map((head, i) => head.outputs(scores[i], lengths));
  }

  /** The main head's output for each text. */
  outputs(batch: readonly Ready[]): unknown[] {
    return this.outputsOf(this.heads.slice(0, 1), batch)[0];
  }

  spansOf(output: unknown, document: TokenizedText, decoder = this.plan.decoder): Span[] {
    const spans = decoder.decode(output, document);
    checkSpans(decoder.name, spans, document.text);
    return spans;
  }

  wordsOf(output: unknown, document: TokenizedText): ScoredSpan[] {
    const [head] = this.heads;
    if (!head.probabilities) throw new ToxspanError(`the head ${quote(this.plan.head.name)} gives no probabilities`);
    return head.probabilities(output, document);
  }

  predict(batch: readonly Ready[]): Span[][] {
    return this.outputs(batch).map((output, i) => this.spansOf(output, batch[i].document));
  }

  /** Returns the batch's summed loss, and adds its gradient to the parameters. Scores out of range give NaN. */
  learn(batch: readonly Lesson[], random: Random): number {
    const lengths = lengthsOf(batch);
    const shares = this.heads.flatMap((head, index) => {
      const texts = [...batch.keys()].filter((text) => batch[text].targets[index] !== undefined);
      const targets = texts.map((text) => (batch[text].targets[index] as { target: unknown }).target);
      return texts.length > 0 ? { head, texts, lengths: texts.map((text) => lengths[text]), targets } : [];
    });
    let total = 0;
    this.#run(batch, shares, { lengths, training: true, random }, (scores) =>
      shares.map(({ head, lengths, targets }, i) => {
        const { loss, gradient } = allFinite(scores[i].data)
          ? head.loss(scores[i], lengths, targets)
          : { loss: Number.NaN, gradient: new Float32Array(scores[i].data.length) };
        total += loss;
        return gradient;
      }),
    );
    return total;
  }
}

/** The packed rows of some of a batch's texts. */
function rowsOf(texts: readonly number[], lengths: readonly number[]): number[] {
  const starts = [0];
  for (const length of lengths) starts.push(starts[starts.length - 1] + length);
  return texts.flatMap((text) => Array.from({ length: lengths[text] }, (_, i) => starts[text] + i));
}

export function allFinite(values: Float32Array): boolean {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return Number.isFinite(sum);
}
