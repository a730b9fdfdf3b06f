// A moderator's decisions, as the browser keeps them: one item a comment, so that two tabs never undo each other's work.

export type Decision = 'kept' | 'removed';

const PREFIX = 'toxspan:';

/** An item reads like `kept 1798900000000`. The time gives undo its order after a reload. */
const decisionIn = (item: string | null | undefined): Decision | undefined =>
  item?.split(' ')[0] as Decision | undefined;
const timeOf = (item: string): number => Number(item.split(' ')[1]);

export class Decisions {
  readonly #items = new Map<string, string>();
  /** What each change replaced, the latest last. */
  #changes: { key: string; before?: string }[] = [];
  #time = 0;
  /** False once the browser has refused its storage, or is out of room. The decisions then last as long as the page. */
  lasting = true;

  /** `onChange` hears of each decision that is made, loaded or taken back, here or in another tab. */
  constructor(
    readonly keys: ReadonlySet<string>,
    readonly onChange: (key: string, decision: Decision | undefined) => void,
  ) {}

  get(key: string): Decision | undefined {
    return decisionIn(this.#items.get(key));
  }

  get size(): number {
    return this.#items.size;
  }

  /** Takes what is stored for this page's comments, or for the one whose item has this name. */
  load(name?: string | null): void {
    const keys = name ? [name.slice(PREFIX.length)].filter((key) => this.keys.has(key)) : this.keys;
    const changed = new Map<string, string | undefined>();
    this.#withStorage((storage) => {
      for (const key of this.lasting ? keys : []) {
        const item = storage.getItem(PREFIX + key) ?? undefined;
        if (item !== this.#items.get(key)) changed.set(key, item);
      }
    });
    for (const [key, item] of changed) this.#take(key, item);
    const made = [...changed].flatMap(([key, item]) => (item ? { key, time: timeOf(item) } : []));
    this.#changes = this.#changes.filter(({ key }) => !changed.has(key)).concat(made.sort((a, b) => a.time - b.time));
  }

  decide(key: string, decision: Decision): void {
    if (this.get(key) === decision) return;
    this.#changes.push({ key, before: this.#items.get(key) });
    this.#time = Math.max(this.#time + 1, Date.now());
    this.#store(key, `${decision} ${this.#time}`);
  }

  /** Takes back the latest change, and returns its comment's key. */
  undo(): string | undefined {
    const change = this.#changes.pop();
    if (change) this.#store(change.key, change.before);
    return change?.key;
  }

  forget(): void {
    this.#changes = [];
    for (const key of [...this.#items.keys()]) this.#store(key, undefined);
  }

  #take(key: string, item: string | undefined): void {
    if (item) this.#items.set(key, item);
    else this.#items.delete(key);
    this.onChange(key, decisionIn(item));
  }

  #store(key: string, item: string | undefined): void {
    this.#withStorage((storage) => (item ? storage.setItem(PREFIX + key, item) : storage.removeItem(PREFIX + key)));
    this.#take(key, item);
  }

  #withStorage(work: (storage: Storage) => void): void {
    try {
      work(localStorage);
    } catch {
      this.lasting = false;
    }
  }
}
