// The program of `createDetectorPool`'s threads. It is built into one string, so that it goes wherever a bundler takes us.
import type { CensorOptions } from '../../detector/options.js';
import type { ToxicSpan } from '../../detector/rules/spans.js';
import { takeDetectorJobs } from './detector-jobs.js';
import { receiveList, type SentList } from './lists.js';

export interface PoolCall {
  name: 'detect' | 'analyze' | 'censor' | 'highlight' | 'segments';
  text: string;
  /** As JSON, without the lists. */
  options: string;
  allow?: SentList;
  block?: SentList;
  /** Whether `replace` is a function. It stays with the caller, who is asked for its results. */
  asks: boolean;
}

export type Found = [found: string, span: ToxicSpan];

const FIRST: PoolCall = { name: 'analyze', text: 'Hello.', options: '{}', asks: false };

// The result is JSON, which crosses threads faster than objects do.
takeDetectorJobs(FIRST, async ({ name, text, options: json, allow, block, asks }, { calls, logitsOf, ask }) => {
  const options: CensorOptions = JSON.parse(json);
  options.allow = allow && receiveList(allow);
  options.block = block && receiveList(block);
  const found: Found[] = [];
  let replacements: string[] | undefined;
  if (asks) options.replace = (...given) => replacements?.pop() ?? `${found.push(given)}`;
  const { passages, finish } = calls[name](text, options);
  if (!asks) return JSON.stringify(finish(await logitsOf(passages)));

  // A first draft finds what is to be replaced.
  const logits = [...(await logitsOf(passages))];
  finish(logits);
  replacements = found.length > 0 ? (await ask<string[]>(found)).reverse() : [];
  return JSON.stringify(finish(logits));
});
