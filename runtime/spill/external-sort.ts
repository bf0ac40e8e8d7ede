import { Budget, ValueFile } from "./value-file.js";

/** This many sorted files are merged at a time, which bounds the pages in memory. */
const MERGE_WIDTH = 256;
const PAGE_VALUES = 1024;

interface Head<T> {
  readonly pages: Iterator<T[]>;
  readonly rank: number;
  page: T[];
  index: number;
}

/** Merges sorted files through a heap. Of equal values, that of the earlier file comes first. */
function* merged<T>(files: readonly ValueFile<T>[], compare: (a: T, b: T) => number): Generator<T[]> {
  const precedes = (a: Head<T>, b: Head<T>): boolean =>
    (compare(a.page[a.index], b.page[b.index]) || a.rank - b.rank) < 0;
  const heap = files.map((file, rank): Head<T> => {
    const pages = file.read();
    return { pages, rank, page: pages.next().value as T[], index: 0 };
  });
  heap.sort((a, b) => (precedes(a, b) ? -1 : 1));
  try {
    while (heap.length > 0) {
      const page: T[] = [];
      while (heap.length > 0 && page.length < PAGE_VALUES) {
        let head = heap[0];
        page.push(head.page[head.index++]);
        if (head.index === head.page.length) {
          const next = head.pages.next();
          if (!next.done) Object.assign(head, { page: next.value, index: 0 });
          else if (((head = heap.pop()!), heap.length === 0)) break;
        }
        let at = 0;
        for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
          if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
          if (!precedes(heap[child], head)) break;
          heap[at] = heap[child];
        }
        heap[at] = head;
      }
      yield page;
    }
  } finally {
    for (const file of files) file.clear();
  }
}

/** A stable sort that moves sorted parts to disk when memory is past its budget. */
export class ExternalSort<T> {
  private values: T[] = [];
  private readonly files: ValueFile<T>[] = [];
  private readonly budget = new Budget();

  constructor(private readonly compare: (a: T, b: T) => number) {}

  add(value: T): void {
    this.values.push(value);
    if (this.budget.isFullWith(value)) this.spill();
  }

  /** The values in order, a page at a time. */
  *sorted(): Generator<T[]> {
    if (this.files.length === 0) return yield this.values.sort(this.compare);
    if (this.values.length > 0) this.spill();
    let { files } = this;
    while (files.length > MERGE_WIDTH) {
      const fewer: ValueFile<T>[] = [];
      for (let start = 0; start < files.length; start += MERGE_WIDTH) {
        const file = new ValueFile<T>();
        for (const page of merged(files.slice(start, start + MERGE_WIDTH), this.compare)) file.append(page);
        fewer.push(file);
      }
      files = fewer;
    }
    yield* merged(files, this.compare);
  }

  private spill(): void {
    this.files.push(new ValueFile(this.values.sort(this.compare)));
    this.values = [];
    this.budget.reset();
  }
}
