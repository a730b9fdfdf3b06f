// Collects the ranges of a text that were not judged.
import { firstIndex } from '../../spans/algebra.js';
import type { Range } from '../../spans/types.js';
import { PUNCTUATION, type Word } from '../reading/word.js';

/** A range of which a low score says nothing. */
export interface Unscored {
  start: number;
  end: number;
  /**
   * `language` is one that the detector was not trained for. `link`, which includes e-mail addresses, and `mention` are
   * read for their words, but not for where they lead. `markup` is text that a page would not show. `ignored` and
   * `allowed` are what `ignore` and `allow` cover.
   */
  reason: 'language' | 'link' | 'mention' | 'markup' | 'ignored' | 'allowed';
}

export class UnscoredRanges {
  readonly #ranges: Unscored[] = [];
  /** The range that goes on, over punctuation and numbers, until a word is judged. */
  #open?: Unscored;

  /** Takes every word of a text, in order. A blocked word is judged, by the list. */
  add({ start, end, key, flags, listed, skipped, within }: Word, foreign: boolean): void {
    const address = within ?? skipped;
    if (address || listed === 1) {
      this.#open = undefined;
      if (!address || listed === 1 || this.#ranges.at(-1)?.start === address.start) return;
      const { start, link, reason } = address;
      this.#ranges.push({ start, end: link ? start + link.length : address.end, reason });
      return;
    }
    if (listed !== 0 && (flags & PUNCTUATION || ((foreign || this.#open) && !/\p{L}/u.test(key)))) return;
    const reason = listed === 0 ? 'allowed' : 'language';
    if (listed !== 0 && !foreign) this.#open = undefined;
    else if (this.#open?.reason === reason) this.#open.end = end;
    else {
      this.#open = { start, end, reason };
      this.#ranges.push(this.#open);
    }
  }

  /** The ranges, without the links and mentions in which abuse was found. */
  beside(spans: readonly Range[]): Unscored[] {
    const holdsSpan = ({ start, end }: Range): boolean =>
      spans[firstIndex(spans.length, (i) => spans[i].end > start)]?.start < end;
    return this.#ranges.filter(
      (range) => !((range.reason === 'link' || range.reason === 'mention') && holdsSpan(range)),
    );
  }
}
