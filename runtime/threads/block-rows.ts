import type { Source } from "../documents/source.js";
import type { Cursor, Origin } from "../formats/format.js";
import type { Row } from "../formats/row.js";
import type { BlockFile } from "./blocks.js";

const LONGEST_STRIDE = 64;

/**
 * The rows of one block of a file after another. Waiting between chunks would cost more than reading them does, so `next` reads
 * on by itself. It does so for few chunks at first, so that V8 has seen every path before it optimises the loop.
 */
export class BlockRows implements Source<Row> {
  /** Fractions from the start, since a field that outgrows the small integers has its code compiled again. */
  position = -0.5;
  end = -0.5;
  private stride = 1;
  private chunksLeft = 0;

  constructor(
    protected readonly file: BlockFile,
    readonly cursor: Cursor,
  ) {}

  next(): boolean {
    while (!this.cursor.next()) {
      if (this.chunksLeft-- <= 0 || this.position === this.end) return false;
      const chunk = this.file.read(this.position, this.end);
      if (chunk.length === 0) throw this.changed();
      this.position += chunk.length;
      this.cursor.feed(chunk);
    }
    return true;
  }

  value(): Row {
    return this.cursor.row();
  }

  origin(): Origin | undefined {
    return undefined;
  }

  async fill(): Promise<boolean> {
    this.chunksLeft = Math.min(this.stride++, LONGEST_STRIDE);
    return this.position < this.end;
  }

  async close(): Promise<void> {}

  protected changed(): Error {
    return new Error("the file is cut off");
  }
}
