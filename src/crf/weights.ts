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
    throw new OptionError('Crf: tags must be a list of one or more strings');
  }
  const size = tags.length;
  if (size > MAX_TAGS) throw new OptionError(`Crf: there are ${size} tags, past the limit of ${MAX_TAGS}`);
  if (scheme !== undefined) oneOf('Crf: scheme', scheme, SCHEMES);
  tags.forEach((tag, index) => {
    if (tags.indexOf(tag) < index) throw new OptionError(`Crf: tags lists ${quote(tag)} twice`);
    if (scheme && !belongsTo(scheme, tag)) throw new OptionError(`Crf: ${quote(tag)} is not a tag of ${scheme}`);
  });
  const score = (from?: string, to?: string): number => (!scheme || canFollow(scheme, from, to) ? 0 : -Infinity);
  return {
    size,
    transitions: new Float64Array(size * size).map((_, at) => score(tags[Math.floor(at / size)], tags[at % size])),
    start: Float64Array.from(tags, (tag) => score(undefined, tag)),
    end: Float64Array.from(tags, (tag) => score(tag, undefined)),
  };
}

/** `chain`, with each of the weights that is given replaced by its sum with the constraints. */
export function reweigh(caller: string, chain: Chain, allowed: Chain, weights: CrfWeights): Chain {
  const { size } = chain;
  const result = { ...chain };
  for (const name of WEIGHT_NAMES) {
    const input = weights[name];
    if (input === undefined) continue;
    const what = `${caller}: ${name}`;
    const { data, shape } = readScores(what, input, name === 'transitions' ? ['from', 'to'] : ['tags']);
    if (shape.some((count) => count !== size)) {
      throw new ToxspanError(`${what} has the shape [${shape.join(', ')}], but this CRF has ${size} tags`);
    }
    const sum = allowed[name].slice();
    for (let at = 0; at < sum.length; at++) {
      if (!(data[at] < Infinity))
        throw badScore(what, shape.length > 1 ? [Math.floor(at / size), at % size] : [at], data[at]);
      sum[at] += data[at];
    }
    result[name] = sum;
  }
  return result;
}
