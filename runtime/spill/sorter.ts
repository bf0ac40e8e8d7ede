import { pagedSource, type Source } from "../documents/source.js";
import type { Origin } from "../formats/format.js";
import { compare } from "../values/compare.js";
import { ExternalSort } from "./external-sort.js";

/** A document's keys, followed by its value, its line and, if it is kept, its raw text. */
type Entry = unknown[];

/** Runs `sort by`: holds documents, and gives them back in a stable order. Null and absent keys come last, in either direction. */
export class Sorter<T> {
  private readonly entries: ExternalSort<Entry>;
  private readonly keys: number;
  private file: string | undefined;

  /** `keepsRaw` is for a loop whose handler may ask for a record as it was read. */
  constructor(
    directions: readonly ("asc" | "desc")[],
    private readonly options: { keepsRaw?: boolean } = {},
  ) {
    const descending = directions.map((direction) => direction === "desc");
    this.keys = directions.length;
    this.entries = new ExternalSort((a, b) => {
      for (let index = 0; index < descending.length; index++) {
        const order = compare(a[index], b[index]);
        if (order !== 0) return descending[index] && a[index] != null && b[index] != null ? -order : order;
      }
      return 0;
    });
  }

  add(keys: unknown[], value: T, origin: Origin | undefined): void {
    this.file ??= origin?.file;
    const more = this.options.keepsRaw
      ? [value, origin?.line ?? null, origin?.raw() ?? null]
      : [value, origin?.line ?? null];
    this.entries.add(keys.concat(more));
  }

  sorted(): Source<T> {
    const { file, keys } = this;
    const entries = pagedSource(this.entries.sorted());
    return {
      next: () => entries.next(),
      value: () => entries.value()[keys] as T,
      origin() {
        const [line, raw] = entries.value().slice(keys + 1) as [number | null, (string | null)?];
        return line === null ? undefined : { file, line, raw: () => raw ?? undefined };
      },
      fill: () => entries.fill(),
      close: () => entries.close(),
    };
  }
}
