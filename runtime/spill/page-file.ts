import { type Extent, readExtent, releaseExtent, storeExtent } from "../documents/scratch.js";

/** A page is what a reader holds at a time, and a merge reads from many files at once. */
export const PAGE_BYTES = 64 * 1024;

const release = (pages: Extent[]): void => pages.splice(0).forEach(releaseExtent);
const abandoned = new FinalizationRegistry(release);

/** Pages of bytes that wait on disk. */
export class PageFile {
  private readonly pages: Extent[] = [];

  constructor(pages: Iterable<Uint8Array> = []) {
    abandoned.register(this, this.pages);
    for (const page of pages) this.append(page);
  }

  append(page: Uint8Array): void {
    this.pages.push(storeExtent(page));
  }

  /** Moves all of another file's pages to the end of this one. */
  adopt(other: PageFile): void {
    for (const page of other.pages.splice(0)) this.pages.push(page);
  }

  *read(): Generator<Buffer> {
    for (const page of this.pages) yield readExtent(page);
  }

  clear(): void {
    release(this.pages);
  }
}
