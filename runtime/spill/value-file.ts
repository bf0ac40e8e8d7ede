/** Values that wait on disk, and a guess at the memory that values take. */
import { type Extent, readExtent, releaseExtent, storeExtent } from "../documents/scratch.js";
import { limits } from "../limits.js";
import { packValue, unpackValue } from "../values/codec.js";

/** A page is what a reader holds at a time, and a merge reads from many files at once. */
const PAGE_CHARACTERS = 32 * 1024;

const release = (pages: Extent[]): void => pages.splice(0).forEach(releaseExtent);
const abandoned = new FinalizationRegistry(release);

export class ValueFile<T> {
  private readonly pages: Extent[] = [];

  constructor(values: Iterable<T> = []) {
    abandoned.register(this, this.pages);
    this.append(values);
  }

  append(values: Iterable<T>): void {
    let page: unknown[] = [];
    let perPage = 1;
    const write = (): void => {
      const text = JSON.stringify(page);
      this.pages.push(storeExtent(Buffer.from(text)));
      perPage = Math.min(2 * page.length, Math.ceil((page.length * PAGE_CHARACTERS) / text.length));
      page = [];
    };
    for (const value of values) if (page.push(packValue(value)) >= perPage) write();
    if (page.length > 0) write();
  }

  /** Moves all of another file's values to the end of this one. */
  adopt(other: ValueFile<T>): void {
    for (const page of other.pages.splice(0)) this.pages.push(page);
  }

  *read(): Generator<T[]> {
    for (const page of this.pages) yield (JSON.parse(readExtent(page).toString()) as unknown[]).map(unpackValue) as T[];
  }

  clear(): void {
    release(this.pages);
  }
}

/** Objects take about this many times the characters of their packed form, and each has a head. */
const BYTES_PER_CHARACTER = 2;
const BYTES_PER_VALUE = 96;
const SAMPLE_EVERY = 64;

/** Says when the values that a step holds are past the memory budget. It weighs a sample of them. */
export class Budget {
  private count = 0;
  private weight = 0;
  private used = 0;

  /** Notes one more value. Values that hold a document cannot go to disk, and never fill the budget. */
  isFullWith(value: unknown): boolean {
    if (this.weight >= 0 && (this.count++ % SAMPLE_EVERY === 0 || this.weight > PAGE_CHARACTERS)) {
      try {
        this.weight = BYTES_PER_VALUE + BYTES_PER_CHARACTER * JSON.stringify([packValue(value)]).length;
      } catch {
        this.weight = -1;
      }
    }
    return (this.used += this.weight) > limits.memoryBytes && this.weight > 0;
  }

  reset(): void {
    this.used = 0;
  }
}
