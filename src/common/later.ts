// Results that come at once from most back ends, and as promises from a GPU that cannot be read at once.

export type Later<T> = T | Promise<T>;

/** Calls `use` with the value: at once, unless it is a promise. */
export function after<T, R>(value: Later<T>, use: (value: T) => Later<R>): Later<R> {
  return value instanceof Promise ? value.then(use) : use(value);
}

/** Maps the items one after another, and waits only where `work` gives a promise. */
export function inTurn<T, R>(items: readonly T[], work: (item: T) => Later<R>): Later<R[]> {
  const append = (done: R[], item: T): Later<R[]> =>
    after(work(item), (result) => {
      done.push(result);
      return done;
    });
  return items.reduce<Later<R[]>>((sofar, item) => after(sofar, (done) => append(done, item)), []);
}
