import { pagedSource, type Source } from "../documents/source.js";
import type { Sink } from "../process/sinks.js";
import { Budget, ValueFile } from "./value-file.js";

/** A gathered list that is only looped over and counted, and so can wait on disk when it is past the memory budget. */
export class Gathered<T> implements Sink<T> {
  length = 0;
  private recent: T[] = [];
  private earlier: ValueFile<T> | undefined;
  private readonly budget = new Budget();

  push(value: T): void {
    this.length++;
    this.recent.push(value);
    if (this.budget.isFullWith(value)) this.spill();
  }

  fork(): Gathered<T> {
    return new Gathered();
  }

  merge(fork: Gathered<T>): void {
    if (fork.earlier !== undefined) {
      this.spill().adopt(fork.earlier);
      this.length += fork.length - fork.recent.length;
    }
    for (const value of fork.recent) this.push(value);
    fork.clear();
  }

  clear(): void {
    this.earlier?.clear();
    this.earlier = undefined;
    this.recent = [];
    this.length = 0;
    this.budget.reset();
  }

  /** The items, from the first. */
  items(): Source<T> {
    return pagedSource(this.pages());
  }

  private *pages(): Generator<T[]> {
    yield* this.earlier?.read() ?? [];
    yield this.recent;
  }

  private spill(): ValueFile<T> {
    (this.earlier ??= new ValueFile()).append(this.recent);
    this.recent = [];
    this.budget.reset();
    return this.earlier;
  }
}
