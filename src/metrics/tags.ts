// Entity precision, recall and F1 from tag sequences, as seqeval gives them. One pass, with no object per token.

import * as v from 'valibot';
import { oneOf } from '../common/choices.js';
import { locate, quote, ToxspanError } from '../common/errors.js';
import { parseOptions } from '../common/schema.js';
import { belongsTo, canFollow, continues, leavesOpen, parseTag, SCHEMES, type Scheme } from '../tagging/schemes.js';
import { checkPaired } from './paired.js';
import { type EntityCounts, type EntityScores, Tally } from './tally.js';

/** The options of `scoreTags`. */
export interface ScoreTagsOptions {
  /** A tag from outside it is an error. */
  scheme?: Scheme;
  /** Count only entities that are well formed in `scheme`. Otherwise tags are read as conlleval reads them. */
  strict?: boolean;
}

/** What is worked out once for each distinct tag. Tags of one label share their `counts`. */
interface Role {
  counts: EntityCounts;
  leavesOpen: boolean;
  continues: boolean;
  mayStart: boolean;
  mayEnd: boolean;
}

/** One sentence's entities, in order. The arrays are used again for the next sentence. */
interface Entities {
  size: number;
  starts: number[];
  ends: number[];
  counts: EntityCounts[];
}

class EntityFinder {
  readonly tally = new Tally();
  readonly #roles = new Map<string, Role>();

  constructor(
    readonly scheme: Scheme | undefined,
    readonly strictScheme: Scheme | undefined,
  ) {}

  #role(tag: string): Role {
    const known = this.#roles.get(tag);
    if (known) return known;
    const { scheme, strictScheme } = this;
    const parsed = parseTag(tag);
    if (scheme && !belongsTo(scheme, tag)) throw new ToxspanError(`${quote(tag)} is not a tag of ${scheme}`);
    const role = {
      counts: this.tally.of(parsed.label ?? ''),
      leavesOpen: leavesOpen(parsed),
      continues: continues(parsed),
      mayStart: !strictScheme || canFollow(strictScheme, undefined, tag),
      mayEnd: !strictScheme || canFollow(strictScheme, tag, undefined),
    };
    this.#roles.set(tag, role);
    return role;
  }

  find(tags: readonly string[], found: Entities): void {
    found.size = 0;
    for (let end = 0; end < tags.length; ) {
      let start = end++;
      if (tags[start] === 'O') continue;
      const first = this.#role(tags[start]);
      let last = first;
      let next: Role | undefined;
      for (; ; end++) {
        next = end < tags.length && tags[end] !== 'O' ? this.#role(tags[end]) : undefined;
        if (!next || !last.leavesOpen || !next.continues || next.counts !== first.counts) break;
        last = next;
      }
      if (this.strictScheme === 'IOB1') {
        // seqeval's reading of a misplaced B: it is skipped, and the I tags after it count. A lone B before it is lost.
        const adjoins = start > 0 && tags[start - 1] !== 'O' && this.#role(tags[start - 1]).counts === first.counts;
        if (!first.continues && !adjoins) start++;
        if (start === end || (!last.continues && next && !next.continues && next.counts !== first.counts)) continue;
      } else if (!first.mayStart || !last.mayEnd) continue;
      found.starts[found.size] = start;
      found.ends[found.size] = end;
      found.counts[found.size++] = first.counts;
    }
  }
}

function tallySentence(gold: Entities, predicted: Entities): void {
  for (let index = 0; index < gold.size; index++) gold.counts[index].gold++;
  for (let index = 0, match = 0; index < predicted.size; index++) {
    const counts = predicted.counts[index];
    counts.predicted++;
    while (match < gold.size && gold.starts[match] < predicted.starts[index]) match++;
    if (match === gold.size || gold.starts[match] !== predicted.starts[index]) continue;
    if (gold.ends[match] === predicted.ends[index] && gold.counts[match] === counts) counts.correct++;
  }
}

const Options = v.strictObject({ scheme: v.optional(v.picklist(SCHEMES)), strict: v.optional(v.boolean()) });

/**
 * Scores tags, [sentences, tokens], by exact entity and label. O(tokens).
 *
 * It differs from seqeval 1.2.2 in three ways: the default mode reads `L` and `U` as `E` and `S`, IOE1 has no strict
 * mode, and a tag without a prefix, such as `PER`, is an error.
 *
 * @example scoreTags([['B', 'I']], [['I', 'I']], { scheme: 'BIO', strict: true }).micro.f1 // 0, and 1 if not strict
 */
export function scoreTags(
  gold: readonly (readonly string[])[],
  predicted: readonly (readonly string[])[],
  options: ScoreTagsOptions = {},
): EntityScores {
  const { scheme, strict } = parseOptions('scoreTags', Options, options);
  if (strict) oneOf('scoreTags: scheme', scheme, SCHEMES);
  checkPaired('scoreTags', gold, predicted);
  const finder = new EntityFinder(scheme, strict ? scheme : undefined);
  const [wanted, found] = [gold, predicted].map((): Entities => ({ size: 0, starts: [], ends: [], counts: [] }));
  let sentence = 0;
  try {
    for (; sentence < gold.length; sentence++) {
      checkPaired('tags', gold[sentence], predicted[sentence]);
      finder.find(gold[sentence], wanted);
      finder.find(predicted[sentence], found);
      tallySentence(wanted, found);
    }
  } catch (error) {
    locate(`scoreTags: sentence ${sentence}`, () => {
      throw error;
    });
  }
  return finder.tally.scores();
}
