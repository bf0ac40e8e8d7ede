/** The steps that act on all of a loop's documents: `limit`, `distinct`, `sort` and `group`. */
import { ListSource, type Source } from "../documents/source.js";
import { badData, type Site } from "../failure.js";
import type { Origin } from "../formats/format.js";
import { compare, type Key } from "../values/compare.js";

/** Lets a number of documents through. */
export class Limit {
  constructor(
    private left: number,
    site: Site,
  ) {
    if (left < 0) throw badData(`the limit is ${left}, which is below 0`, site);
  }

  get reached(): boolean {
    return this.left <= 0;
  }

  admits(): boolean {
    return this.left-- > 0;
  }
}

/** Lets the first document of each key through. */
export class Distinct {
  private readonly seen = new Set<Key>();

  admits(key: Key): boolean {
    const { size } = this.seen;
    return this.seen.add(key).size > size;
  }
}

interface SortEntry<T> {
  readonly keys: readonly unknown[];
  readonly value: T;
  readonly origin: Origin | undefined;
}

/** Holds documents, and gives them back in a stable order. Null and absent keys come last, in either direction. */
export class Sorter<T> {
  private readonly entries: SortEntry<T>[] = [];

  constructor(private readonly directions: readonly ("asc" | "desc")[]) {}

  add(keys: readonly unknown[], value: T, origin: Origin | undefined): void {
    this.entries.push({ keys, value, origin });
  }

  sorted(): Source<T> {
    const { directions } = this;
    this.entries.sort((a, b) => {
      for (let index = 0; index < directions.length; index++) {
        const left = a.keys[index];
        const right = b.keys[index];
        const order = compare(left, right);
        if (order !== 0) return directions[index] === "desc" && left != null && right != null ? -order : order;
      }
      return 0;
    });
    const entries = new ListSource(this.entries);
    return {
      next: () => entries.next(),
      value: () => entries.value().value,
      origin: () => entries.value().origin,
      fill: () => entries.fill(),
      close: () => entries.close(),
    };
  }
}

/** The running totals of each key, in order of first appearance. */
export class Groups<Totals> {
  private readonly groups = new Map<Key, Totals>();

  find(key: Key): Totals | undefined {
    return this.groups.get(key);
  }

  add(key: Key, totals: Totals): Totals {
    this.groups.set(key, totals);
    return totals;
  }

  all(): Source<Totals> {
    return new ListSource([...this.groups.values()]);
  }
}

/** The lesser of two values, ignoring null and absent. */
export function lesser<T>(kept: T, value: T): T {
  return value != null && (kept == null || compare(value, kept) < 0) ? value : kept;
}

/** The greater of two values, ignoring null and absent. */
export function greater<T>(kept: T, value: T): T {
  return value != null && (kept == null || compare(value, kept) > 0) ? value : kept;
}
