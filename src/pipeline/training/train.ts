// Sets a training run up: checks the data, fits a new network or takes up a checkpoint, and prepares each text.

import * as v from 'valibot';
import type { Backend } from '../../backends/backend.js';
import type { Files } from '../../common/bytes.js';
import { locate, OptionError, quote, ToxspanError } from '../../common/errors.js';
import { seededRandom } from '../../kernels/random.js';
import { scoreSpans } from '../../metrics/index.js';
import type { Example } from '../../spans/types.js';
import type { TokenizedText } from '../../steps/types.js';
import { carryOver } from '../carry-over.js';
import { batchesByLength, predictInBatches } from '../documents.js';
import { type Learned, Network, type Ready } from '../network.js';
import { type Plan, stepsOf } from '../plan.js';
import { type Manifest, readManifest } from '../saving/format.js';
import { type Checkpoint, type CheckpointStore, fingerprint, loadCheckpoint, saveCheckpoint } from './checkpoint.js';
import { checkedDocuments, labelsOf, otherLabelsOf, type TrainingExample, targetsOf } from './data.js';
import type { TrainingEvent, TrainingResult } from './events.js';
import { fitEncoders } from './fit.js';
import { Run, type RunOptions, STREAMS } from './run.js';
import type { Settings } from './settings.js';

/** The options of `Model.train` that a config cannot hold. */
export interface TrainingHooks {
  /** Scored after each epoch. The model ends with the weights of the best one. */
  dev?: readonly Example[];
  /** Called as the run starts, and after each update and epoch. */
  onProgress?(event: TrainingEvent): void;
  /** Cancels the run, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Where checkpoints go. A run takes up the one that is there, and ends as it would have without the break. */
  checkpoints?: CheckpointStore;
  /**
   * Lets a trained model learn labels that it has not seen. Its own labels stay, with their weights. The new ones start
   * at zero, or from the weights of the unlabelled spans if the model had no labels. False if left out.
   */
  addLabels?: boolean;
}

const withMethods = (kind: string, ...names: string[]) =>
  v.nullish(
    v.pipe(
      v.any(),
      v.check((value) => names.every((name) => typeof value[name] === 'function'), `must be ${kind}`),
    ),
  );

export const Hooks = v.object({
  dev: v.nullish(v.array(v.unknown())),
  onProgress: v.nullish(v.function()),
  addLabels: v.nullish(v.boolean()),
  signal: withMethods('an AbortSignal', 'throwIfAborted'),
  checkpoints: withMethods('a store with read and write, such as checkpointFolder(path)', 'read', 'write'),
});

/** Steps do not wait for anything, so the loop itself has to let timers, signals and the page run. */
function reporter({ onProgress, signal }: TrainingHooks): RunOptions['report'] {
  let pausedAt = Date.now();
  return async (event) => {
    onProgress?.(event);
    if (Date.now() - pausedAt > 100) {
      await new Promise((resume) => setTimeout(resume));
      pausedAt = Date.now();
    }
    signal?.throwIfAborted();
  };
}

async function fitNetwork(
  plan: Plan,
  backend: Backend,
  documents: TokenizedText[],
  labels: Omit<Learned, 'fitted'>,
  seed: number,
): Promise<Network> {
  const texts = documents.filter(({ tokens }) => tokens.length > 0);
  const fitted = await fitEncoders([...plan.embed, ...plan.encode], texts, backend);
  return new Network(plan, backend, { ...labels, fitted }, seededRandom(seed, STREAMS.weights));
}

function checkGroups({ plan, parameters }: Network, { groupRates }: Settings): void {
  const groups = new Set(parameters.map(({ group }) => group));
  const unknown = Object.keys(groupRates).find(
    (group) => !groups.has(group) && !stepsOf(plan).some(({ name }) => name === group),
  );
  if (unknown)
    throw new OptionError(`train: groupRates names ${quote(unknown)}, but the groups are ${[...groups].join(', ')}`);
}

/** One result a document, with a hole for each that has no tokens. */
async function prepareAll(
  network: Network,
  documents: TokenizedText[],
  report: RunOptions['report'],
): Promise<(Ready | undefined)[]> {
  const ready = new Array<Ready | undefined>(documents.length).fill(undefined);
  const total = documents.filter(({ tokens }) => tokens.length > 0).length;
  let done = 0;
  for (const indices of batchesByLength(documents)) {
    (await network.prepare(indices.map((index) => documents[index]))).forEach((result, i) => {
      ready[indices[i]] = result;
    });
    done += indices.length;
    await report({ type: 'prepare', done, total });
  }
  return ready;
}

interface Start {
  plan: Plan;
  backend: Backend;
  trained?: Network;
  /** Tells a checkpoint which saved model `trained` is. */
  origin?: number;
  /** The run's steps and settings, which may depend on the checked examples, and on a checkpoint that is taken up. */
  settle(saved?: Manifest): { plan: Plan; settings: Settings };
}

/** Trains `trained` further, or a new network if there is none. */
export async function train(
  start: Start,
  examples: readonly TrainingExample[],
  hooks: TrainingHooks,
): Promise<{ network: Network; settings: Settings; result: TrainingResult }> {
  const { backend, trained, origin } = start;
  const { dev, checkpoints: store, addLabels } = hooks;
  hooks.signal?.throwIfAborted();
  const documents = checkedDocuments('training', examples, start.plan.tokenizer);
  const devDocuments = dev ? checkedDocuments('dev', dev, start.plan.tokenizer) : [];
  const labels = {
    labels: labelsOf(
      examples.map(({ spans }) => spans),
      trained?.learned.labels,
      addLabels,
    ),
    otherLabels: otherLabelsOf(start.plan, examples, trained?.learned.otherLabels, addLabels),
  };
  const source = { data: store ? fingerprint(start.plan, [examples, dev ?? []]) : 0, origin };
  const resuming = <T>(work: () => T): T => locate('cannot resume the checkpoint', work);
  // In a function of their own, the checkpoint's bytes are freed before the run begins.
  const begin = (files?: Files): ReturnType<Start['settle']> & { checkpoint?: Checkpoint } => {
    const { plan, settings } = start.settle(files && resuming(() => readManifest(files)));
    return {
      plan,
      settings,
      checkpoint: files && resuming(() => loadCheckpoint(files, plan, backend, settings, source)),
    };
  };
  const { plan, settings, checkpoint } = store ? await store.read().then(begin) : begin();
  const network =
    checkpoint?.network ??
    (trained ? carryOver(trained, plan, labels) : await fitNetwork(plan, backend, documents, labels, settings.seed));
  checkGroups(network, settings);

  const targets = documents.map((document, index) =>
    locate(`training example ${index + 1}`, () =>
      document.tokens.length > 0 ? targetsOf(network, document, examples[index], settings) : [],
    ),
  );
  if (!targets.some((taught) => taught.some(Boolean))) {
    throw new ToxspanError('no training example with a word has spans or a target, so there is nothing to learn');
  }
  for (const parameter of network.parameters) parameter.startTraining();
  const report = reporter(hooks);
  const ready = await prepareAll(network, [...documents, ...devDocuments], report);
  const devReady = ready.splice(documents.length);
  const options: RunOptions = {
    items: ready.flatMap((item, index) =>
      item && targets[index].some(Boolean) ? [{ ...item, targets: targets[index] }] : [],
    ),
    settings,
    report,
    scoreDev:
      dev &&
      (async () => {
        const predicted = await predictInBatches(devDocuments, async (indices) =>
          network.predict(indices.map((index) => devReady[index] as Ready)),
        );
        const { f1, entityF1 } = scoreSpans(dev, predicted);
        return { f1, entityF1 };
      }),
    checkpoints: store && {
      interval: store.interval ?? 300,
      write: (state) => store.write(saveCheckpoint(state, settings, source)),
    },
  };
  return { network, settings, result: await new Run(network, options, checkpoint).finish() };
}
