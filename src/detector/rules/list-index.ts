// A list's entries as a trie of words, in which finding a word takes no longer for a longer list.
import type { ListEntry } from './list-entry.js';
import { isLinkKey } from './list-keys.js';

/** The words of a phrase so far. */
export interface Step {
  /** The entry that ends here. */
  entry?: ListEntry;
  /** Starts the keys of the steps after this one, if there are any. */
  onward?: string;
}

export class ListIndex {
  static readonly START: Step = { onward: '' };
  readonly #steps = { word: new Map<string, Step>(), prefix: new Map<string, Step>(), inside: new Map<string, Step>() };
  readonly #lengths = { prefix: new Set<number>(), inside: new Set<number>() };
  #branches = 0;

  /** `match` holds for the last key. Of two entries with the same keys, the later one stands. */
  add(keys: readonly string[], match: NonNullable<ListEntry['match']>, entry: ListEntry): void {
    let step = ListIndex.START;
    for (const [i, key] of keys.entries()) {
      const kind = i === keys.length - 1 ? match : 'word';
      step.onward ??= `${this.#branches++} `;
      const path = step.onward + key;
      step = this.#steps[kind].get(path) ?? {};
      this.#steps[kind].set(path, step);
      if (kind !== 'word') this.#lengths[kind].add(key.length);
    }
    step.entry = entry;
  }

  /** The steps that a word with these spellings leads to: matches inside it, then prefixes, then whole words. */
  follow({ onward }: Step, forms: readonly string[]): Step[] {
    const found: Step[] = [];
    const seek = (steps: Map<string, Step>, key: string): void => {
      const step = steps.get(onward + key);
      if (step && !found.includes(step)) found.push(step);
    };
    const { word, prefix, inside } = this.#steps;
    for (const form of onward === '' ? forms : []) {
      for (const length of isLinkKey(form) ? [] : this.#lengths.inside)
        for (let at = 0; at + length <= form.length; at++) seek(inside, form.slice(at, at + length));
    }
    for (const form of forms)
      for (const length of this.#lengths.prefix) if (length <= form.length) seek(prefix, form.slice(0, length));
    for (const form of forms.toReversed()) seek(word, form);
    return found;
  }
}
