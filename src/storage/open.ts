// Opens what the model options of a command name: a built-in detector, folders or hub names, alone or as an ensemble.
import type { BackendName } from '../backends/load.js';
import type { Files } from '../common/bytes.js';
import { OptionError, ToxspanError } from '../common/errors.js';
import type { AsyncDetector, Detector } from '../detector/detector.js';
import { DETECTOR } from '../detector/format.js';
import type { DetectOptions } from '../detector/options.js';
import { detectorPredictor, type JudgingPredictor, withVerdicts } from '../detector/predictor.js';
import type { Policy } from '../detector/rules/policy.js';
import type { EnsembleOptions } from '../pipeline/ensemble.js';
import type { Predictor } from '../pipeline/model.js';
import { holdsDetector, readDetectorFiles } from './detector-folder.js';
import { findModel, type Member } from './find.js';

/** Plain JSON, so that it can go to another thread or machine. */
export interface SystemChoice extends Omit<EnsembleOptions, 'weights'>, Pick<DetectOptions, 'markup' | 'username'> {
  /** The accurate detector, alone or before the models. */
  accurate?: boolean;
  /** Folders, or names on the Hugging Face hub. Without any, and without `accurate`, the fast detector. */
  model?: string[];
  backend?: BackendName;
  threads?: number;
  assumeToxic?: boolean;
  policy?: Policy;
  /** Each list's JSON. A choice is sent with every shard, and one string crosses threads far faster than many. */
  allow?: string;
  block?: string;
}

export async function membersOf(choice: SystemChoice): Promise<Member[]> {
  const { accurate, model: names = [], threads } = choice;
  if (names.length === 0 && !accurate && (choice.backend || threads)) {
    const other = threads ? 'use --workers for the fast detector' : 'the fast detector has no back end to choose';
    throw new OptionError(`--${threads ? 'threads' : 'backend'} needs --model or --accurate; ${other}`);
  }
  const backend = threads ? await (await import('./steps.js')).chosenBackend(choice) : choice.backend;
  const models = await Promise.all(names.map((name) => findModel(name, backend)));
  const detector = async (): Promise<Detector | AsyncDetector> => {
    const { loadAccurate, loadAccurateOn } = await import('../detector/accurate.js');
    return backend ? loadAccurateOn(await (await import('./steps.js')).startBackend(backend)) : loadAccurate();
  };
  if (accurate) return [{ detector }, ...models];
  return models.length > 0 ? models : [{ detector: () => import('../detector/embedded.js') }];
}

/** `lone` is the one detector that the choice names, if that is open already. */
export async function openSystem(choice: SystemChoice, lone?: Detector): Promise<JudgingPredictor> {
  const { accurate, model, backend, threads, assumeToxic, policy, allow, block, markup, username, ...decoding } =
    choice;
  const members: Member[] = lone ? [{ detector: async () => lone }] : await membersOf(choice);
  const given = Object.entries(decoding).flatMap(([key, value]) => (value === undefined ? [] : [key]));
  // A lone detector applies a threshold itself.
  const alone = members.length === 1 && given.every((key) => key === 'threshold' && 'detector' in members[0]);
  if (policy && !(alone && 'detector' in members[0])) {
    throw new OptionError('--policy needs one detector, without --rule, --gate or --combine');
  }
  if ((allow || block) && !(members.length === 1 && 'detector' in members[0])) {
    throw new OptionError('--allow and --block need one detector; other models and ensembles take no lists');
  }
  if ((markup || username) && !(alone && 'detector' in members[0])) {
    throw new OptionError(
      `--${markup ? 'markup' : 'username'} needs one detector, without --rule, --gate or --combine`,
    );
  }
  const [allowed, blocked] = [allow, block].map((json) => json && Object.freeze(JSON.parse(json)));
  const options = {
    assumeToxic,
    policy,
    markup,
    username,
    allow: allowed,
    block: blocked,
    threshold: alone ? decoding.threshold : undefined,
  };
  const opened: Predictor[] = [];
  let detector: Detector | AsyncDetector | undefined;
  for (const member of members) {
    if ('detector' in member) {
      detector = await member.detector();
      opened.push(detectorPredictor(detector, options));
    } else opened.push(await member.predictor());
  }
  if (alone) return opened[0];
  const decoder = (await import('../pipeline/ensemble.js')).ensemble(opened, decoding);
  return detector && members.length === 1 ? withVerdicts(decoder, detector, options) : decoder;
}

/** The files of a shipped detector, `fast` or `accurate`, or of a folder. */
export async function detectorFiles(name: string): Promise<Files> {
  if (holdsDetector(name)) return readDetectorFiles(name);
  if (name === 'fast') return (await import('../detector/embedded.js')).embeddedFiles();
  if (name === 'accurate') return (await import('../detector/accurate.js')).accurateFiles();
  throw new ToxspanError(`${name} is not fast, accurate, or a folder that has a ${DETECTOR}`);
}
