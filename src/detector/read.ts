// The first step: from a caller's string to passages of words. It needs no network.
import { checkText } from '../common/limits.js';
import { checkSpans } from '../spans/check.js';
import type { Range } from '../spans/types.js';
import type { DetectOptions } from './options.js';
import { addressOpener } from './reading/addresses.js';
import type { Dictionary } from './reading/dictionary.js';
import { SKIPPED } from './reading/markup.js';
import { type Passage, passageCutter } from './reading/passages.js';
import { Reader } from './reading/reader.js';
import { reversed } from './reading/reversed.js';
import { viewer } from './reading/visible/index.js';
import type { View } from './reading/visible/view.js';
import { CAPITAL, PUNCTUATION, type WordSink } from './reading/word.js';
import { WordLists } from './rules/lists.js';

export interface Reading {
  /** The text as it is shown, which the words' offsets index. */
  text: string;
  /** They are read as they are asked for, so a long text's words are never all held. */
  passages: Iterable<Passage>;
  /** What a string with markup, or a user name, shows. */
  view?: View;
  /** Takes ranges of `text` to the view's text or, without a view, to the caller's string. */
  toView<T extends Range>(ranges: T[]): T[];
}

export type Read = (caller: string, text: string, options: DetectOptions) => Reading;

/**
 * A stage for a user name. Its capitals only part its words, and its names are read as a handle is. Alone, a rare name
 * looks too much like a misspelt rude word.
 */
function nameReader({ dictionary }: Reader, names: readonly Range[], next: WordSink): WordSink {
  const handle = { key: SKIPPED, spelling: SKIPPED, id: dictionary.id(SKIPPED), flags: PUNCTUATION };
  return {
    push(word) {
      const named = word.listed === undefined && names.some(({ start, end }) => start <= word.start && word.end <= end);
      next.push(named ? { ...word, ...handle } : { ...word, flags: word.flags & ~CAPITAL });
    },
    end: () => next.end(),
  };
}

function* passagesOf(readOn: () => boolean, ready: Passage[]): Generator<Passage> {
  for (let more = true; more; ready.length = 0) {
    more = readOn();
    for (const passage of ready) yield passage;
  }
}

/** O(text). */
export function textReader(dictionary: Dictionary): Read {
  const reader = new Reader(dictionary);
  const lists = new WordLists(reader);
  const viewOf = viewer(lists);

  return (caller, source, options) => {
    const { ignore = [], allow, block } = options;
    checkText(caller, source);
    checkSpans(`${caller}: ignore`, ignore, source);
    const view = viewOf(caller, source, options);
    const { names, addresses = [] } = view?.notes ?? {};
    const turned = reversed(view?.text ?? source);
    const text = turned?.text ?? view?.text ?? source;
    const mirror = <T extends Range>(ranges: readonly T[]): T[] => turned?.mirror(ranges) ?? (ranges as T[]);
    const shown = (ranges: readonly Range[]): Range[] => mirror(view?.fromSource(ranges) ?? ranges);

    // The stages, from the last to the first. `allow` is asked twice: about a whole link, and about the words in it.
    const ready: Passage[] = [];
    let stage = passageCutter(text, (passage) => ready.push(passage));
    if (names) stage = nameReader(reader, mirror(names), stage);
    stage = addressOpener(reader, text, shown(addresses), lists.marker('allow', allow, stage));
    stage = lists.marker('block', block, lists.marker('allow', allow, stage));
    const readOn = reader.scanner(text, shown(ignore), stage);
    return { text, passages: passagesOf(readOn, ready), view, toView: mirror };
  };
}
