import type { Row } from "./row.js";
import { classify, isCopyable, SPECIAL, WIDE } from "./slots.js";

const SCRATCH_BYTES = 1024;
const scratch = new Uint8Array(SCRATCH_BYTES + 8);

/** Texts of a row and constants, joined without making a string. */
export class Joined {
  /** Where `gather` leaves its bytes, with room to read a word past them. */
  readonly words = new DataView(scratch.buffer);
  /** SPECIAL and WIDE, as they apply to those bytes. */
  flags = 0;
  /** The position of each part's field, or -1 for a constant. */
  private readonly positions: Int32Array;
  private readonly constants: readonly Uint8Array[];
  private readonly constantFlags: number;
  private readonly isWellFormed: boolean;

  constructor(private readonly parts: readonly (string | number)[]) {
    this.positions = Int32Array.from(parts, (part) => (typeof part === "number" ? part : -1));
    this.constants = parts.map((part) => Buffer.from(typeof part === "string" ? part : ""));
    this.constantFlags = this.constants.reduce((flags, bytes) => flags | classify(bytes, 0, bytes.length), 0);
    this.isWellFormed = parts.every((part) => typeof part === "number" || part.isWellFormed());
  }

  /** Gives the number of bytes, or -1 if the text must be made as a string. */
  gather(row: Row): number {
    if (!this.isWellFormed) return -1;
    const { positions, words } = this;
    const source = row.table.words;
    let flags = this.constantFlags;
    let length = 0;
    for (let index = 0; index < positions.length; index++) {
      const position = positions[index];
      if (position < 0) {
        const bytes = this.constants[index];
        if (length + bytes.length > SCRATCH_BYTES) return -1;
        for (let at = 0; at < bytes.length; at++) scratch[length++] = bytes[at];
        continue;
      }
      const start = row.start(position);
      const size = row.end(position) - start;
      if (!isCopyable(row.flags(position)) || length + size > SCRATCH_BYTES) return -1;
      flags |= row.flags(position);
      for (let at = 0; at < size; at += 4) words.setInt32(length + at, source.getInt32(start + at, true), true);
      length += size;
    }
    this.flags = flags & (SPECIAL | WIDE);
    return length;
  }

  text(row: Row): string {
    return this.parts.map((part) => (typeof part === "string" ? part : row.text(part))).join("");
  }
}

/** Compiles a join of constants and of the text fields at some positions. */
export const joined = (...parts: (string | number)[]): Joined => new Joined(parts);
