// Lets a detector learn from some of a site's decisions, fits its levels on others, and measures it on the rest.
import { setImmediate } from 'node:timers/promises';
import type { Backend } from '../../backends/backend.js';
import { ToxspanError } from '../../common/errors.js';
import { networkOf } from '../../detector/any.js';
import { loadDetectorModel, saveDetector } from '../../detector/format.js';
import type { DetectorModel, SavedDetector } from '../../detector/model.js';
import { asyncDetectorOf } from '../../detector/running.js';
import type { Analysis } from '../../detector/show.js';
import { type AdaptOptions, adaptDetector } from '../../detector/training/adapt.js';
import { sample } from '../../detector/training/corpus/hash.js';
import { isToxic } from '../../detector/training/corpus/types.js';
import { ownTexts } from '../../detector/training/own.js';
import { isHeldOut, writtenTexts } from '../../detector/training/written/index.js';
import { type Proportion, proportion } from '../../metrics/proportion.js';
import { byKind, type Decision } from './decisions.js';
import { type Comment, copyKey, distinct, renderRates } from './held-out.js';
import { bestStep, marginOf, moved } from './levels.js';

type Change = [before: Proportion, after: Proportion];

/** How many of the held-out comments of each kind are flagged. */
interface Measured {
  kept: Change;
  removed: Change;
}

export interface Retrained {
  detector: DetectorModel;
  /** Absent if the site's comments are too few to hold any out. */
  site?: Measured;
  builtIn: Measured;
}

/** Of either kind, from which some are held out; and the share that is measured on. As many again fit the levels. */
const FEWEST = 30;
const HELD = { share: 0.15, most: 1000 };
/** Built-in texts that are measured on, and as many again that fit the levels. */
const BUILT_IN = 300;
/** What a built-in text's changed verdict counts for, where a false alarm on one of the site's comments counts 1. */
const KEEPING = 0.5;
const BATCH = 32;

/** Removed comments are mostly few, so that flagging none would make few mistakes. A miss counts for up to 3. */
const missCost = (kept: number, removed: number): number => Math.min(3, Math.max(1, kept / removed));

type Analyser = (rows: readonly { text: string }[]) => Promise<Omit<Analysis, 'words'>[]>;

export function analyser(model: SavedDetector, backend?: Backend): Analyser {
  const { analyze } = asyncDetectorOf(model, networkOf(model, backend));
  return async (rows) => {
    const all: Omit<Analysis, 'words'>[] = [];
    for (let at = 0; at < rows.length; at += BATCH) {
      for (const { words, ...rest } of await Promise.all(rows.slice(at, at + BATCH).map(({ text }) => analyze(text))))
        all.push(rest);
      // So that Ctrl-C is heard.
      await setImmediate();
    }
    return all;
  };
}

/** Two samples of `count` that share no row, by a hash of the text. */
function twoSamples<T extends Comment>(rows: readonly T[], count: number): [T[], T[]] {
  const first = new Set(sample(rows, count));
  return [
    [...first],
    sample(
      rows.filter((row) => !first.has(row)),
      count,
    ),
  ];
}

/** No copy of a text that is held out is learned from. */
function split(rows: readonly Decision[]): Record<'learning' | 'fitting' | 'measuring', Decision[]> {
  const kinds = byKind(distinct(rows));
  if (kinds.some(({ length }) => length < FEWEST)) return { learning: [...rows], fitting: kinds.flat(), measuring: [] };
  const share = Math.min(HELD.share, HELD.most / Math.min(...kinds.map(({ length }) => length)));
  const [kept, removed] = kinds.map((kind) => twoSamples(kind, Math.ceil(share * kind.length)));
  const [measuring, fitting] = [0, 1].map((part) => [...kept[part], ...removed[part]]);
  const held = new Set([...measuring, ...fitting].map(copyKey));
  return { learning: rows.filter((row) => !held.has(copyKey(row))), fitting, measuring };
}

export async function retrain(
  model: SavedDetector,
  rows: readonly Decision[],
  options: AdaptOptions,
): Promise<Retrained> {
  const [kept, removed] = byKind(rows);
  if (kept.length === 0 || removed.length === 0) {
    throw new ToxspanError(
      `a detector needs both kinds to learn from, but there are ${kept.length} kept and ${removed.length} removed comments`,
    );
  }
  const { learning, fitting, measuring } = split(rows);
  const written = writtenTexts().filter(
    ({ group, language = 'en' }) => isHeldOut(group) && model.languages.includes(language),
  );
  const [checks, anchors] = twoSamples(
    written.map((row) => ({ text: row.text, removed: isToxic(row) })),
    BUILT_IN,
  );
  const adapted = await adaptDetector(model, ownTexts(learning), options);
  const open = (made: DetectorModel): Analyser =>
    analyser(loadDetectorModel(saveDetector(made, {}), true), options.backend);

  options.onStage('Fitting the levels');
  const before = analyser(model, options.backend);
  const cost = missCost(kept.length, removed.length);
  const targets = [
    ...fitting.map(({ removed }) => ({ wanted: removed, weight: removed ? cost : 1 })),
    ...(await before(anchors)).map(({ flagged }) => ({ wanted: flagged, weight: KEEPING })),
  ];
  const scored = await open(adapted)([...fitting, ...anchors]);
  const detector = moved(
    adapted,
    bestStep(targets.map((target, i) => ({ ...target, margin: marginOf(scored[i], adapted) }))),
  );

  const after = open(detector);
  const change = async (some: Comment[]): Promise<Change> => {
    const rate = async (analyse: Analyser): Promise<Proportion> =>
      proportion((await analyse(some)).filter(({ flagged }) => flagged).length, some.length);
    return [await rate(before), await rate(after)];
  };
  const measure = async (some: Comment[]): Promise<Measured> => {
    const [stay, go] = byKind(some);
    return { kept: await change(stay), removed: await change(go) };
  };
  return {
    detector,
    site: measuring.length > 0 ? await measure(measuring) : undefined,
    builtIn: await measure(checks),
  };
}

export function renderRetrained({ site, builtIn }: Retrained): string {
  const rows = ({ kept, removed }: Measured, stay: string, go: string): [string, string, ...Change][] => [
    ['Caught', go, ...removed],
    ['False alarms', stay, ...kept],
  ];
  const rates = renderRates(
    ['Before', 'After'],
    [...(site ? rows(site, 'kept', 'removed') : []), ...rows(builtIn, 'built-in civil', 'built-in abusive')],
  );
  const few = site ? '' : `Your comments are too few to measure on, which takes ${FEWEST} of each kind.\n`;
  return `${few}On comments that were held out, with 95% intervals:\n\n${rates}`;
}

/** What the figures say against using the new detector, if anything. */
export function doubtOf({ site, builtIn }: Pick<Retrained, 'site' | 'builtIn'>): string | undefined {
  const mistakes = ({ kept, removed }: Measured, when: 0 | 1): number =>
    kept[when].count - missCost(kept[when].of, removed[when].of) * removed[when].count;
  if (site && mistakes(site, 1) > mistakes(site, 0))
    return 'it does worse on your held-out comments than it did before';
  const [before, after] = builtIn.removed;
  return 2 * after.count < before.count ? 'it catches under half of the built-in abuse that it did before' : undefined;
}
