// The training loop. All its randomness comes from the seed and the step, so a checkpoint at any step resumes exactly.
import { ToxspanError } from '../../common/errors.js';
import { seededRandom } from '../../kernels/random.js';
import type { Lesson, Network } from '../network.js';
import type { Checkpoint, Position } from './checkpoint.js';
import { epochUpdates } from './data.js';
import type { EpochRecord, TrainingEvent, TrainingResult } from './events.js';
import { memoryNeed } from './memory.js';
import { Optimizer } from './optimizer.js';
import { baseRate, rateFactor, stopsEarly } from './schedule.js';
import type { Settings } from './settings.js';

export interface RunOptions {
  items: readonly Lesson[];
  settings: Settings;
  scoreDev?(): Promise<NonNullable<EpochRecord['dev']>>;
  /** Lets the host run, and throws if the run is cancelled. */
  report(event: TrainingEvent): Promise<void>;
  checkpoints?: { interval: number; write(checkpoint: Checkpoint): Promise<void> };
}

/** The random streams of one seed. */
export const STREAMS = { weights: 0, batches: 1, dropout: 2 };

export class Run implements Checkpoint {
  readonly position: Position;
  best: Checkpoint['best'];
  readonly #optimizer: Optimizer;
  readonly #steps: number;
  readonly #resumed: { step: number; seconds: number; at: number };
  #savedAt = Date.now();

  constructor(
    readonly network: Network,
    readonly options: RunOptions,
    checkpoint?: Checkpoint,
  ) {
    const { epochs, batchSize, accumulate, maxSteps = Infinity } = options.settings;
    this.#steps = Math.min(maxSteps, epochs * Math.ceil(Math.ceil(options.items.length / batchSize) / accumulate));
    this.#optimizer = new Optimizer(network.parameters, options.settings);
    if (checkpoint) this.#optimizer.slots = checkpoint.slots;
    this.best = checkpoint?.best;
    this.position = checkpoint?.position ?? {
      step: 0,
      epoch: { steps: 0, texts: 0, loss: 0 },
      seconds: 0,
      history: [],
    };
    this.#resumed = { step: this.position.step, seconds: this.position.seconds, at: Date.now() };
  }

  get slots(): Checkpoint['slots'] {
    return this.#optimizer.slots;
  }

  /** Trains to the end, and leaves the best epoch's weights in the network. */
  async finish(): Promise<TrainingResult> {
    try {
      await this.#train();
    } catch (error) {
      // A device that has failed fails here too, and the first error says more.
      await this.#optimizer.close().catch(() => {});
      throw error;
    }
    await this.#optimizer.close();
    for (const parameter of this.network.parameters) {
      const best = this.best?.get(parameter.name);
      if (best) parameter.data.set(best.data);
    }
    const { history } = this.position;
    return { history, best: history.findLast(({ best }) => best) as EpochRecord };
  }

  async #train(): Promise<void> {
    const { network, position } = this;
    const { items, settings, report, scoreDev, checkpoints } = this.options;
    const { step, history } = position;
    const parameters = network.parameters.reduce((sum, { size }) => sum + size, 0);
    await report({
      type: 'start',
      backend: network.backend.name,
      parameters,
      texts: items.length,
      memory: memoryNeed(network, items, settings, { best: !!scoreDev, checkpoints: !!checkpoints }),
      settings,
      step,
      history: [...history],
    });
    while ((position.step < this.#steps && !stopsEarly(settings, history)) || position.epoch.steps > 0) {
      const updates = epochUpdates(items, settings, seededRandom(settings.seed, STREAMS.batches, history.length));
      while (position.epoch.steps < updates.length && position.step < this.#steps)
        await this.#update(updates[position.epoch.steps]);
      await this.#endEpoch();
    }
  }

  async #update(batches: Lesson[][]): Promise<void> {
    const { position } = this;
    const { settings, report, checkpoints } = this.options;
    const random = seededRandom(settings.seed, STREAMS.dropout, position.step);
    const texts = batches.reduce((sum, batch) => sum + batch.length, 0);
    let loss = 0;
    for (const batch of batches) loss += await this.network.learn(batch, random);
    if (!Number.isFinite(loss)) this.#diverge('the loss is');
    const factor = rateFactor(settings, position.history, position.step, this.#steps);
    if (!(await this.#optimizer.update(position.step + 1, texts, factor))) this.#diverge('the gradient is');
    const { epoch } = position;
    position.epoch = { steps: epoch.steps + 1, texts: epoch.texts + texts, loss: epoch.loss + loss };
    const step = ++position.step;
    const secondsLeft = (this.#tick() / (step - this.#resumed.step)) * (this.#steps - step);
    if (checkpoints && Date.now() - this.#savedAt >= 1000 * checkpoints.interval) await this.#save();
    const mean = position.epoch.loss / position.epoch.texts;
    await report({
      type: 'step',
      epoch: position.history.length + 1,
      step,
      steps: this.#steps,
      loss: mean,
      secondsLeft,
    });
  }

  async #endEpoch(): Promise<void> {
    const { position } = this;
    const { settings, scoreDev, report } = this.options;
    const { step, epoch, history } = position;
    const { parameters } = this.#optimizer;
    if (!(await this.#optimizer.weightsAreFinite())) this.#diverge('the weights are');
    const metric = settings.metric ?? (this.network.learned.labels.length > 0 ? 'entityF1' : 'f1');
    const dev = await scoreDev?.();
    const leader = history.findLast(({ best }) => best)?.dev;
    const best = !dev || !leader || dev[metric] > leader[metric];
    if (dev && best) {
      await this.#optimizer.fetchWeights();
      this.best = new Map(parameters.map(({ name, data, shape }) => [name, { data: data.slice(), shape }]));
    }
    this.#tick();
    const record: EpochRecord = {
      epoch: history.length + 1,
      step,
      loss: epoch.loss / epoch.texts,
      learningRate: baseRate(settings) * rateFactor(settings, history, step - 1, this.#steps),
      ...(dev && { dev }),
      best,
      seconds: position.seconds,
    };
    history.push(record);
    position.epoch = { steps: 0, texts: 0, loss: 0 };
    await this.#save();
    await report({ type: 'epoch', ...record });
  }

  /** Brings the run's clock up to date, and returns the seconds since this process took the run up. */
  #tick(): number {
    const seconds = (Date.now() - this.#resumed.at) / 1000;
    this.position.seconds = this.#resumed.seconds + seconds;
    return seconds;
  }

  async #save(): Promise<void> {
    const { checkpoints } = this.options;
    if (!checkpoints) return;
    await this.#optimizer.fetchWeights();
    await this.#optimizer.fetchSlots();
    await checkpoints.write(this);
    this.#savedAt = Date.now();
  }

  #diverge(what: string): never {
    const { step, history } = this.position;
    throw new ToxspanError(
      `training stopped at step ${step + 1} of epoch ${history.length + 1}: ${what} not finite; lower the learning rate`,
    );
  }
}
