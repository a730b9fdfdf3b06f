// Moves a trained network's weights into one that has the same steps, but other labels, tags or training options.
import { quote, ToxspanError } from '../common/errors.js';
import type { Floats } from '../kernels/scores.js';
import { formatTag, parseTag } from '../tagging/schemes.js';
import { type Learned, Network } from './network.js';
import { findsSpans, type Plan } from './plan.js';

type Labels = Omit<Learned, 'fitted'>;

/**
 * The place of the old tag that a new one takes its weights from, or -1. A tag that the old scheme lacks takes those of
 * its label's `I`, and spans that had no label stand for every label.
 */
function sourceOf(tag: string, old: readonly string[]): number {
  const { prefix, label } = parseTag(tag);
  const names = [tag, formatTag('I', label), prefix, 'I'];
  return names.map((name) => old.indexOf(name)).find((place) => place >= 0) ?? -1;
}

/** Rearranges an axis that holds one block for each of the `old` tags. A tag without a source gets zeros. */
function retag({ data, shape }: Floats, axis: number, old: readonly string[], tags: readonly string[]): Floats {
  const block = shape.slice(axis).reduce((a, b) => a * b) / old.length;
  const rows = data.length / (block * old.length);
  const moved = new Float32Array(rows * tags.length * block);
  for (const [to, from] of tags.map((tag) => sourceOf(tag, old)).entries()) {
    if (from < 0) continue;
    for (let row = 0; row < rows; row++) {
      for (let i = 0; i < block; i++)
        moved[(row * tags.length + to) * block + i] = data[(row * old.length + from) * block + i];
    }
  }
  return { data: moved, shape: shape.with(axis, (shape[axis] / old.length) * tags.length) };
}

/** The head of `plan.heads` with that name, or else the main one. */
function headOf(plan: Plan, { labels, otherLabels }: Labels, name?: string) {
  const [head, own] = name === undefined ? [plan.head, labels] : [plan.heads[name], otherLabels?.[name] ?? []];
  return { name: head.name, labels: JSON.stringify(own), tags: findsSpans(head) ? head.tags?.(own) : undefined };
}

/** The two networks share the weights that have nothing to do with tags. */
export function carryOver(trained: Network, plan: Plan, labels: Labels): Network {
  const pairOf = (name?: string) => [headOf(trained.plan, trained.learned, name), headOf(plan, labels, name)];
  const changed = [undefined, ...Object.keys(plan.heads)].map(pairOf).filter(([was, now]) => was.labels !== now.labels);
  if (changed.length === 0 && plan === trained.plan) return trained;
  const own = changed.find(([{ tags }]) => !tags);
  if (own) throw new ToxspanError(`only toxspan's own heads can take new labels, and ${quote(own[0].name)} is none`);

  const byName = new Map(trained.parameters.map((parameter) => [parameter.name, parameter]));
  const get = (name: string, tagAxes: readonly number[]): Floats | undefined => {
    const weights = byName.get(name);
    const [{ tags: old }, { tags }] = pairOf(/^heads\.([^.]+)/.exec(name)?.[1]);
    if (!weights || !old || !tags) return weights;
    return tagAxes.reduce<Floats>((moved, axis) => retag(moved, axis, old, tags), weights);
  };
  return new Network(plan, trained.backend, { ...trained.learned, ...labels }, { get });
}
