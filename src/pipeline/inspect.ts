// Looks inside a trained model: its likeliest transitions, and the features that decided each tag of a linear one.
import { ToxspanError } from '../common/errors.js';
import { nameFeatures } from '../steps/encoders/feature-names.js';
import { featureSet, type HashedFeaturesOptions } from '../steps/encoders/hashed-features.js';
import type { Features } from '../steps/encoders/hashed-templates.js';
import type { TagScores } from '../steps/heads/viterbi.js';
import { canFollow, type Scheme, schemeTags } from '../tagging/schemes.js';
import { type Input, toDocument } from './documents.js';
import type { Network } from './network.js';

export interface Transition {
  from: string;
  to: string;
  weight: number;
}

export interface Decision {
  token: string;
  /** On the best path. */
  tag: string;
  probability: number;
  /** The likeliest other tag. */
  rival: string;
  /** Each weight is the feature's for the tag, less that for the rival. The largest in size come first. */
  features: { name: string; weight: number }[];
}

const weightsOf = ({ parameters }: Network, wanted: string): Float32Array | undefined =>
  parameters.find(({ name }) => name === wanted)?.data;

/** Those that the scheme allows, the heaviest first. A head without a CRF has none. */
export function transitionsOf(network: Network): Transition[] {
  const weights = weightsOf(network, 'head.transitions');
  if (!weights || network.plan.head.name !== 'crf-head') return [];
  const scheme = network.plan.head.config?.scheme as Scheme;
  const tags = schemeTags(scheme, network.learned.labels);
  return tags
    .flatMap((from, i) => tags.map((to, j) => ({ from, to, weight: weights[i * tags.length + j] })))
    .filter(({ from, to }) => canFollow(scheme, from, to))
    .sort((a, b) => b.weight - a.weight);
}

export async function explain(network: Network, input: Input): Promise<Decision[]> {
  const { embed, encode, heads, head, tokenizer } = network.plan;
  const steps = embed.length + encode.length + Object.keys(heads).length;
  if (steps > 1 || embed[0].name !== 'hashed-features' || head.output !== 'tags') {
    throw new ToxspanError(
      'only a linear model, of hashed features and a tagging head, has features that decide its tags',
    );
  }
  const document = toDocument('inspect', input, tokenizer);
  if (document.tokens.length === 0) return [];
  const [ready] = await network.prepare([document]);
  const { emissions, crf } = (await network.outputs([ready]))[0] as TagScores;
  const { buckets, starts } = ready.prepared[0] as Features;
  const names = nameFeatures(document, featureSet(embed[0].config as HashedFeaturesOptions).set);
  const table = weightsOf(network, 'encoders.0.table') as Float32Array;
  const { tags } = crf;
  const marginals = crf.marginals(emissions).data;
  return crf.viterbi(emissions).path.map((tag, t) => {
    const chance = (other: number): number => marginals[t * tags.length + other];
    const [rival] = [...tags.keys()].filter((other) => other !== tag).sort((a, b) => chance(b) - chance(a));
    const features = names[t].map((name, i) => {
      const row = buckets[starts[t] + i] * tags.length;
      return { name, weight: table[row + tag] - table[row + rival] };
    });
    features.sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
    return { token: document.tokens[t].text, tag: tags[tag], probability: chance(tag), rival: tags[rival], features };
  });
}
