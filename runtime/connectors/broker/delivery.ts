import { CHUNK_BYTES, Document } from "../../documents/document.js";
import type { Readable, Source } from "../../documents/source.js";
import type { Cursor, Origin } from "../../formats/format.js";
import { plainFormat } from "../../formats/formats.js";
import type { Row } from "../../formats/row.js";
import type { Queued } from "./back-end.js";

const [MORE, NO_MORE, CLOSED] = [Promise.resolve(true), Promise.resolve(false), Promise.resolve()];

/** The records of a small message, whose bytes are all at hand. Streaming them would cost more than reading them. */
class MessageRows implements Source<Row> {
  private isFed = false;

  constructor(
    private readonly cursor: Cursor,
    private readonly bytes: Uint8Array,
  ) {}

  next(): boolean {
    return this.isFed && this.cursor.next();
  }

  value(): Row {
    return this.cursor.row();
  }

  origin(): Origin | undefined {
    return this.cursor.origin(undefined);
  }

  fill(): Promise<boolean> {
    if (this.isFed) return NO_MORE;
    this.isFed = true;
    if (this.bytes.length > 0) this.cursor.feed(this.bytes);
    this.cursor.end();
    return MORE;
  }

  close(): Promise<void> {
    return CLOSED;
  }
}

/** A message as a process gets it. */
export class Delivery extends Document {
  /** Empty for a message that was sent straight to its queue. */
  readonly topic: string;
  readonly id: string;
  /** 1 the first time. */
  readonly attempt: number;

  constructor({ facts, body, failures }: Queued) {
    super(body, facts);
    this.topic = facts.topic ?? "";
    this.id = facts.id;
    this.attempt = failures + 1;
  }

  override rows(profile: Readable): Source<Row> {
    if (this.size! > CHUNK_BYTES) return super.rows(profile);
    return new MessageRows((profile.format ?? plainFormat).cursor(profile, this.decoded), this.bytes());
  }
}
