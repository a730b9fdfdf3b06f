// Checks a CRF's tags and weights, and joins the weights with a scheme's constraints.
import { oneOf } from '../common/choices.js';
import { OptionError, quote, ToxspanError } from '../common/errors.js';
import type { Chain } from '../kernels/chain.js';
import { badScore, readScores, type ScoresInput } from '../kernels/scores.js';
import { belongsTo, canFollow, SCHEMES, type Scheme } from '../tagging/schemes.js';

/** Scores for neighbouring tags, and for a sequence's first and last tag. -Infinity forbids. */
export interface CrfWeights {
  /** [from, to] */
  transitions?: ScoresInput;
  /** [tags] */
  start?: ScoresInput;
  /** [tags] */
  end?: ScoresInput;
}

export const WEIGHT_NAMES = ['transitions', 'start', 'end'] as const;

const MAX_TAGS = 2048;

/** The chain that has 0 for what the scheme allows, and -Infinity for the rest. */
export function constraints(tags: readonly string[], scheme: Scheme | undefined): Chain {
  if (!Array.isArray(tags) || tags.length === 0 || tags.some((tag) => typeof tag !== 'string')) {
    throw new OptionError(`Crf: tags must be a list of one or more strings, but is ${quote(tags)}`);
  }
  const size = tags.length;
  if (size > MAX_TAGS) throw new OptionError(`Crf: there are ${size} tags, past the limit of ${MAX_TAGS}`);
  if (scheme !== undefined) oneOf('Crf: scheme', scheme, SCHEMES);
  tags.forEach((tag, index) => {
    if (tags.indexOf(tag) < index) throw new OptionError(`Crf: tags lists ${quote(tag)} twice`);
    if (scheme && !belongsTo(scheme, tag)) throw new OptionError(`Crf: ${quote(tag)} is not a tag of ${scheme}`);
  });
  const score = (from?: string, to?: string): number => (!scheme || canFollow(scheme, from, to) ? 0 : -Infinity);
  const allowed = {
    size,
    transitions: new Float64Array(size * size).map((_, at) => score(tags[Math.floor(at / size)], tags[at % size])),
    start: Float64Array.from(tags, (tag) => score(undefined, tag)),
    end: Float64Array.from(tags, (tag) => score(tag, undefined)),
  };
  const unusable = scheme ? unusableTags(allowed).map((tag) => tags[tag]) : [];
  if (unusable.length === 0) return allowed;
  throw new OptionError(
    `Crf: no span in ${scheme} can be written with ${quote(unusable)}, since the tags that go with them are missing; ` +
      'schemeTags(scheme, labels) lists them all',
  );
}

/** The tags that lie on no valid path, of any length. */
function unusableTags({ size, transitions, start, end }: Chain): number[] {
  const all = [...start.keys()];
  const reached = (edge: Float64Array, step: (known: number, next: number) => number): Set<number> => {
    const found = new Set(all.filter((tag) => edge[tag] === 0));
    for (const known of found) for (const next of all) if (transitions[step(known, next)] === 0) found.add(next);
    return found;
  };
  const opened = reached(start, (from, to) => from * size + to);
  const closed = reached(end, (to, from) => from * size + to);
  return all.filter((tag) => !(opened.has(tag) && closed.has(tag)));
}

/** JSON has no infinity, so a saved CRF spells it out. */
const FORBIDDEN = '-Infinity';

function replaced(value: unknown, from: unknown, to: unknown, depth = 2): unknown {
  if (Array.isArray(value) && depth > 0) return value.map((item) => replaced(item, from, to, depth - 1));
  return value === from ? to : value;
}

export const weightsAsJson = (weights: number[] | number[][]): unknown => replaced(weights, -Infinity, FORBIDDEN);

/** Checked copies of the weights that are given. */
export function readWeights(caller: string, size: number, weights: CrfWeights): Partial<Chain> {
  const copies: Partial<Chain> = {};
  for (const name of WEIGHT_NAMES) {
    if (weights[name] === undefined) continue;
    const what = `${caller}: ${name}`;
    const input = replaced(weights[name], FORBIDDEN, -Infinity) as ScoresInput;
    const { data, shape } = readScores(what, input, name === 'transitions' ? ['from', 'to'] : ['tags']);
    if (shape.some((count) => count !== size)) {
      throw new ToxspanError(`${what} has the shape [${shape.join(', ')}], but this CRF has ${size} tags`);
    }
    for (let at = 0; at < data.length; at++) {
      if (data[at] < Infinity) continue;
      throw badScore(what, shape.length > 1 ? [Math.floor(at / size), at % size] : [at], data[at]);
    }
    copies[name] = new Float64Array(data);
  }
  return copies;
}

/** The sum of the constraints and the weights. */
export function constrain(allowed: Chain, weights: Partial<Chain>): Chain {
  const chain = { ...allowed };
  for (const name of WEIGHT_NAMES) {
    const sum = weights[name]?.slice();
    if (!sum) continue;
    for (let at = 0; at < sum.length; at++) sum[at] += allowed[name][at];
    chain[name] = sum;
  }
  return chain;
}

/** Weights as plain lists. Those that were never given are zeros. */
export function weightLists(name: (typeof WEIGHT_NAMES)[number], size: number, weights: Partial<Chain>): unknown[] {
  const row = (first: number): number[] => Array.from({ length: size }, (_, tag) => weights[name]?.[first + tag] ?? 0);
  return name === 'transitions' ? Array.from({ length: size }, (_, from) => row(from * size)) : row(0);
}
