// Counts the rows with text in another language, whose low scores would pass for a clean bill.
import type { DatasetRow } from '../datasets/types.js';
import type { Unscored } from '../detector/rules/unscored.js';
import { counted } from '../display/format.js';
import { warn } from '../display/messages.js';

export class ForeignRows {
  #count = 0;
  #first?: string;

  add({ place }: DatasetRow, unscored: readonly Unscored[] = []): void {
    if (unscored.some(({ reason }) => reason === 'language') && this.#count++ === 0) this.#first = place;
  }

  report(): void {
    if (this.#count === 0) return;
    const where = this.#first ? `, ${this.#count > 1 ? 'the first ' : ''}at ${this.#first}` : '';
    warn(`text in a language that the detector lacks may score too low: ${counted(this.#count, 'row')}${where}`);
  }
}
