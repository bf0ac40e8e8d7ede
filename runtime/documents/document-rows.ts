import { asFailure } from "../failure.js";
import type { Cursor, Format, Origin } from "../formats/format.js";
import type { Layout } from "../formats/layout.js";
import type { Row } from "../formats/row.js";
import type { Document } from "./document.js";
import type { Source } from "./source.js";

/** The records of documents that follow each other, such as the pages of a reply. */
export class DocumentRows implements Source<Row> {
  private cursor: Cursor | undefined;
  private chunks: AsyncIterator<Uint8Array> | undefined;
  private file: string | undefined;

  constructor(
    private readonly documents: AsyncIterator<Document> | Iterator<Document>,
    private readonly layout: Layout,
    private readonly format: Format,
  ) {}

  next(): boolean {
    try {
      return this.cursor !== undefined && this.cursor.next();
    } catch (thrown) {
      throw this.named(thrown);
    }
  }

  value(): Row {
    return this.cursor!.row();
  }

  origin(): Origin | undefined {
    return this.cursor?.origin(this.file);
  }

  async fill(): Promise<boolean> {
    if (this.chunks === undefined) {
      const coming = this.documents.next();
      const document = coming instanceof Promise ? await coming : coming;
      if (document.done) return false;
      this.file = document.value.name;
      this.cursor = this.format.cursor(this.layout, document.value.decoded);
      // Streaming would cost a small message more than reading it does.
      const whole = document.value.soleChunk();
      if (whole !== undefined) {
        this.cursor.feed(whole);
        this.cursor.end();
        return true;
      }
      this.chunks = document.value.chunks(true);
    }
    try {
      const chunk = await this.chunks.next();
      if (chunk.done) this.chunks = undefined;
      if (chunk.done) this.cursor!.end();
      else this.cursor!.feed(chunk.value);
      return true;
    } catch (thrown) {
      throw this.named(thrown);
    }
  }

  async close(): Promise<void> {
    if (this.chunks !== undefined) await this.chunks.return?.();
    if (this.documents.return !== undefined) await this.documents.return();
  }

  private named(thrown: unknown): Error {
    const failure = asFailure(thrown);
    failure.file ??= this.file;
    return failure;
  }
}
