// Finds the entries of the caller's allow and block lists among a text's words.

import type { Reader } from '../reading/reader.js';
import { fold } from '../reading/respell.js';
import type { Word, WordSink } from '../reading/word.js';
import { checkEntry, type ListEntry } from './list-entry.js';
import { ListIndex, type Step } from './list-index.js';
import { entryKeys, wordForms } from './list-keys.js';

export type WordList = readonly (string | ListEntry)[];

interface Prepared {
  index: ListIndex;
  /** Where each dictionary word that has been met leads from the start. */
  firstSteps: Map<number, Step[]>;
  /** A copy of the list, for as long as it can change. */
  copy?: WordList;
}

function isSame(was: string | ListEntry, now: string | ListEntry): boolean {
  if (typeof was === 'string' || typeof now === 'string') return was === now;
  return was.text === now?.text && was.label === now.label && was.match === now.match;
}

export class WordLists {
  readonly #prepared = new WeakMap<WordList, Prepared>();

  constructor(readonly reader: Reader) {}

  /** O(list) at first. After that, O(1) for a frozen list, and one comparison an entry for any other. */
  #prepare(name: string, list: WordList): Prepared {
    let prepared = this.#prepared.get(list);
    const copy = prepared?.copy;
    if (!prepared || (copy && !(copy.length === list.length && copy.every((was, i) => isSame(was, list[i]))))) {
      const entries = Array.from(list, (entry, i) => checkEntry(`${name}[${i}]`, entry));
      prepared = {
        index: this.#index(entries),
        firstSteps: new Map(),
        copy: entries.map((entry, i) => (typeof list[i] === 'string' ? entry.text : entry)),
      };
      this.#prepared.set(list, prepared);
    }
    if (prepared.copy && Object.isFrozen(list)) prepared.copy = undefined;
    return prepared;
  }

  #index(entries: readonly ListEntry[]): ListIndex {
    const index = new ListIndex();
    for (const entry of entries) {
      const { text, match = 'word' } = entry;
      if (match === 'inside' && text.trim()) index.add([fold(text).trim()], match, entry);
      // What the reader cuts up, such as Chinese, is inside no one word, and is found as a phrase.
      for (const keys of entryKeys(this.reader, text))
        if (match !== 'inside' || keys.length > 1) index.add(keys, match === 'word' ? match : 'prefix', entry);
    }
    return index;
  }

  /** Whether a word with one of these spellings is an entry by itself. */
  matcher(name: 'allow' | 'block', list: WordList | undefined): (spellings: readonly string[]) => boolean {
    if (!list?.length) return () => false;
    const { index } = this.#prepare(name, list);
    return (spellings) => index.follow(ListIndex.START, spellings).some(({ entry }) => entry);
  }

  /** A stage that notes on each word of a listed phrase that it is allowed or blocked. */
  marker(name: 'allow' | 'block', list: WordList | undefined, next: WordSink): WordSink {
    if (!list?.length) return next;
    const { index, firstSteps } = this.#prepare(name, list);
    const { dictionary } = this.reader;
    const forms = (word: Word): string[] => [...new Set(wordForms(dictionary, word))];
    const fromStart = (word: Word): Step[] => {
      const plain = word.id >= 0 && !word.skipped && word.key === dictionary.words[word.id];
      let steps = plain ? firstSteps.get(word.id) : undefined;
      if (steps) return steps;
      steps = index.follow(ListIndex.START, forms(word));
      if (plain) firstSteps.set(word.id, steps);
      return steps;
    };
    /** The phrases that are under way, the shortest first, and the words of the longest. */
    let open: { step: Step; length: number }[] = [];
    const held: Word[] = [];
    const release = (keep: number): void => {
      for (const word of held.splice(0, held.length - keep)) next.push(word);
    };
    return {
      push(word) {
        const first = fromStart(word);
        if (first.length === 0 && open.length === 0) return next.push(word);
        held.push(word);
        const reached = first.map((step) => ({ step, length: 1 }));
        const spellings = open.length > 0 ? forms(word) : [];
        for (const { step: from, length } of open)
          for (const step of index.follow(from, spellings)) reached.push({ step, length: length + 1 });
        // The closest match comes last, so its label stands.
        for (const { step, length } of reached) {
          for (const each of step.entry ? held.slice(-length) : []) {
            each.listed = name === 'block' ? 1 : 0;
            each.label = name === 'block' ? step.entry?.label : undefined;
          }
        }
        open = reached.filter(({ step }) => step.onward !== undefined);
        release(open.at(-1)?.length ?? 0);
      },
      end() {
        release(0);
        next.end();
      },
    };
  }
}
