// A plan brought to life: its modules and weights, which predict and learn a batch at a time.

import type { Backend, Floats } from '../backends/backend.js';
import { quote, ToxspanError } from '../common/errors.js';
import { after, type Later } from '../common/later.js';
import { type Random, seededRandom } from '../kernels/random.js';
import { allFinite } from '../kernels/scores.js';
import { checkSpans } from '../spans/check.js';
import type { ScoredSpan, Span } from '../spans/types.js';
import type { Parameter } from '../steps/parameter.js';
import type { EncoderModule, Fitted, HeadModule, Pass, TokenizedText } from '../steps/types.js';
import { declarer, type Start } from './declare.js';
import { type Backward, runHeads, type Share } from './pass.js';
import { findsSpans, type Plan } from './plan.js';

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

const lengthsOf = (batch: readonly Ready[]): number[] => batch.map(({ document }) => document.tokens.length);

export class Network {
  readonly parameters: Parameter[] = [];
  /** The main head, and then those of `plan.heads`. */
  readonly heads: HeadModule[];
  readonly learned: Learned;
  readonly #encoders: EncoderModule[] = [];

  constructor(
    readonly plan: Plan,
    readonly backend: Backend,
    { labels, otherLabels = {}, fitted }: Learned,
    start: Start,
  ) {
    const declare = declarer(this.parameters, start);
    this.learned = { labels, otherLabels, fitted: fitted.map(({ state, files }) => ({ state, files })) };
    const { embed, encode, head } = plan;
    const encoders = [...embed, ...encode];
    const others = Object.entries(plan.heads);
    const scoreWidth = encoders.length === 1 && others.length === 0 ? head.scoreWidth?.(labels) : undefined;
    let width = 0;
    encoders.forEach((encoder, index) => {
      const { state, files = {}, weights } = fitted[index];
      const beside = index < embed.length;
      const parameter = declare(`encoders.${index}`, encoder, weights);
      const module = encoder.create({ backend, inputWidth: beside ? 0 : width, parameter, state, files, scoreWidth });
      if (!(Number.isInteger(module.width) && module.width > 0)) {
        throw new ToxspanError(`the encoder ${quote(encoder.name)} has the width ${module.width}, not 1 or more`);
      }
      width = module.width + (beside ? width : 0);
      this.#encoders.push(module);
      this.learned.fitted[index].state = module.renewedState ?? state;
    });
    const parameter = declare('head', head);
    const scored = scoreWidth !== undefined && this.#encoders[0].scored;
    this.heads = [head.create({ backend, inputWidth: width, parameter, labels, scored })];
    for (const [name, other] of others) {
      const context = { backend, inputWidth: width, parameter: declare(`heads.${name}`, other) };
      this.heads.push(
        findsSpans(other) ? other.create({ ...context, labels: otherLabels[name] }) : other.create(context),
      );
    }
  }

  #check(documents: readonly TokenizedText[]): void {
    for (const module of [...this.#encoders, ...this.heads]) module.check?.(documents);
  }

  /** About how many floats a training pass over the batch holds. */
  heldFloats(batch: readonly Ready[]): number {
    const lengths = lengthsOf(batch);
    const tokens = lengths.reduce((a, b) => a + b, 0);
    const preparedFor = (index: number): unknown[] => batch.map(({ prepared }) => prepared[index]);
    return [
      ...this.#encoders.map(
        (module, i) => 2 * tokens * module.width + (module.heldFloats?.(lengths, preparedFor(i)) ?? 0),
      ),
      ...this.heads.map((head) => head.heldFloats?.(lengths) ?? 0),
    ].reduce((a, b) => a + b);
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

  #run(batch: readonly Ready[], shares: Share[], pass: Pass, backward?: Backward): Later<Floats[]> {
    this.#check(batch.map(({ document }) => document));
    return runHeads(this.backend, () => this.#encode(batch, pass), shares, pass, backward);
  }

  /** For each of these heads, its output for each text. */
  outputsOf(heads: readonly HeadModule[], batch: readonly Ready[]): Later<unknown[][]> {
    const lengths = lengthsOf(batch);
    const shares = heads.map((head) => ({ head, texts: [...batch.keys()], lengths }));
    return after(this.#run(batch, shares, { lengths, training: false, random: seededRandom() }), (scores) =>
      heads.map((head, i) => head.outputs(scores[i], lengths)),
    );
  }

  /** The main head's output for each text. */
  outputs(batch: readonly Ready[]): Later<unknown[]> {
    return after(this.outputsOf(this.heads.slice(0, 1), batch), ([outputs]) => outputs);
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

  predict(batch: readonly Ready[]): Later<Span[][]> {
    return after(this.outputs(batch), (outputs) => outputs.map((output, i) => this.spansOf(output, batch[i].document)));
  }

  /** Returns the batch's summed loss, and adds its gradient to the parameters. Scores out of range give NaN. */
  learn(batch: readonly Lesson[], random: Random): Later<number> {
    const lengths = lengthsOf(batch);
    const shares = this.heads.flatMap((head, index) => {
      const texts = [...batch.keys()].filter((text) => batch[text].targets[index] !== undefined);
      const targets = texts.map((text) => (batch[text].targets[index] as { target: unknown }).target);
      return texts.length > 0 ? { head, texts, lengths: texts.map((text) => lengths[text]), targets } : [];
    });
    let total = 0;
    const pass = this.#run(batch, shares, { lengths, training: true, random }, (scores) =>
      shares.map(({ head, lengths, targets }, i) => {
        const { loss, gradient } = allFinite(scores[i].data)
          ? head.loss(scores[i], lengths, targets)
          : { loss: Number.NaN, gradient: new Float32Array(scores[i].data.length) };
        total += loss;
        return gradient;
      }),
    );
    return after(pass, () => total);
  }
}
