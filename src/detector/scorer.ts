// Gives each word of a text its probability and its label.
import type { Range } from '../spans/types.js';
import type { DetectorModel, Mode } from './format.js';
import { LocalLayer } from './local-layer.js';
import { Activations, ANY_TEXT, TOXIC_POST } from './network.js';
import { MAX_PASSAGE, markable, toPassages } from './passages.js';
import { Reader } from './reader.js';
import { TopLayer } from './top-layer.js';
import type { Word } from './word.js';

export type ToxicLabel = 'insult' | 'profanity' | 'threat' | 'identity attack' | 'other';

/** A word that may not be marked has the score 0. */
export interface ScoredWord extends Word {
  score: number;
  label: ToxicLabel;
}

export const calibrate = ({ slope, intercept }: Mode, logit: number): number =>
  1 / (1 + Math.exp(-slope * logit - intercept));

export class Scorer {
  readonly reader: Reader;
  readonly #values = new Activations(MAX_PASSAGE);
  readonly #local: LocalLayer;
  readonly #top: TopLayer;

  constructor(readonly model: DetectorModel) {
    this.reader = new Reader(model.dictionary);
    this.#local = new LocalLayer(model);
    this.#top = new TopLayer(model.layers, this.#values);
  }

  /** O(text). A word that scores below `labelFrom` is spared its label, and gets `other`. */
  score(text: string, assumeToxic: boolean, ignore?: readonly Range[], labelFrom = 0): ScoredWord[] {
    const { model } = this;
    const top = this.#top;
    const [mode, output] = assumeToxic ? [model.toxicPost, TOXIC_POST] : [model.anyText, ANY_TEXT];
    const scored: ScoredWord[] = [];
    for (const passage of toPassages(text, this.reader.read(text, ignore))) {
      const allowed = markable(model.dictionary, passage);
      if (allowed.includes(true)) {
        this.#local.run(passage, this.#values.vectors, this.#values.local);
        top.open(passage.length);
      }
      passage.forEach(({ start, end, key, id, flags }, word) => {
        if (allowed[word]) top.select(word);
        const score = allowed[word] ? calibrate(mode, top.output(output)) : 0;
        const label = allowed[word] && score >= labelFrom ? top.label() : 'other';
        scored.push({ start, end, key, id, flags, score, label });
      });
    }
    return scored;
  }
}
