// Collects the ranges of a text that were not judged.
import { PUNCTUATION, type Word } from '../reading/word.js';

/** A range that counts for no score, so that a low score says nothing of it. */
export interface Unscored {
  start: number;
  end: number;
  /** `link` includes e-mail addresses. `ignored` and `allowed` are what `ignore` and `allow` cover. */
  reason: 'language' | 'link' | 'mention' | 'ignored' | 'allowed';
}

export class UnscoredRanges {
  readonly ranges: Unscored[] = [];
  /** The range that goes on, over punctuation and numbers, until a word is judged. */
  #open?: Unscored;

  /** Takes every word of a text, in order. A blocked word is judged, by the list. */
  add({ start, end, key, flags, listed, skipped }: Word, scored: boolean): void {
    if (skipped || listed === 1 || (scored && listed !== 0)) {
      this.#open = undefined;
      if (skipped && listed !== 1) this.ranges.push({ start, end, reason: skipped.reason });
      return;
    }
    if (listed !== 0 && (flags & PUNCTUATION || !/\p{L}/u.test(key))) return;
    const reason = listed === 0 ? 'allowed' : 'language';
    if (this.#open?.reason === reason) this.#open.end = end;
    else {
      this.#open = { start, end, reason };
      this.ranges.push(this.#open);
    }
  }
}
