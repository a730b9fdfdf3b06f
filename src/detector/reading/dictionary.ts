// The words that a detector knows, most frequent first, with what its training data said of each.

const SOUNDS: Record<string, string> = { ph: 'f', ck: 'k', c: 'k', q: 'k', x: 'ks', z: 's', ou: 'u', oo: 'u', ee: 'i' };

/** From this rudeness on, a word is sought behind masks and slips. Below it, each of its letters must be there. */
export const SOUGHT = 10;

/** One spelling for those that sound alike, such as "stoopid" and "stupid". */
const soundOf = (word: string): string =>
  word.replace(/ph|ck|ou|oo+|ee|[cqxz]/g, (letters) => SOUNDS[letters.slice(0, 2)]);

export class Dictionary {
  readonly #ids = new Map<string, number>();
  readonly #rude = new Map<string, string[]>([['', []]]);
  #starts?: Set<string>;
  #sounds?: Map<string, string>;

  /**
   * @param rudeness about the share of raters who would mark each word, in hundredths; 0 unless that is notable
   * @param english the log odds that a sentence with the word is English, in quarters
   */
  constructor(
    readonly words: readonly string[],
    readonly rudeness: Int8Array,
    readonly english: Int8Array,
  ) {
    for (let id = 0; id < words.length; id++) {
      this.#ids.set(words[id], id);
      if (rudeness[id] < SOUGHT) continue;
      for (const initial of ['', words[id][0]]) {
        if (!this.#rude.has(initial)) this.#rude.set(initial, []);
        this.#rude.get(initial)?.push(words[id]);
      }
    }
  }

  /** -1 for an unknown word. */
  id(word: string): number {
    return this.#ids.get(word) ?? -1;
  }

  /** The words that are sought behind masks and slips: those with this first letter, or all. */
  rudeWords(initial = ''): readonly string[] {
    return this.#rude.get(initial) ?? [];
  }

  /** The most frequent rude word that sounds like the spelling. */
  rudeHomophone(spelling: string): string | undefined {
    this.#sounds ??= new Map(
      this.rudeWords()
        .toReversed()
        .map((word) => [soundOf(word), word]),
    );
    return this.#sounds.get(soundOf(spelling));
  }

  startsRudeWord(spelling: string): boolean {
    this.#starts ??= new Set(
      this.rudeWords().flatMap((word) => Array.from({ length: word.length - 1 }, (_, i) => word.slice(0, i + 1))),
    );
    return this.#starts.has(spelling);
  }

  isRude(id: number): boolean {
    return this.rudeness[id] > 0;
  }

  /** How unlikely a word is to stand behind an odd spelling. Frequent words are likely, and rude ones far more. */
  cost(id: number): number {
    return id < 0 ? Infinity : Math.log(id + 50) - (this.isRude(id) ? 1.5 + 0.08 * this.rudeness[id] : 0);
  }

  /** The likeliest of these spellings that is a word, or -1. */
  likeliest(spellings: Iterable<string>): number {
    let best = -1;
    for (const spelling of spellings) {
      const id = this.id(spelling);
      if (id >= 0 && this.cost(id) < this.cost(best)) best = id;
    }
    return best;
  }
}
