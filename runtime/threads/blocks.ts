/**
 * A large file in blocks, which threads claim. The main thread goes through all of them in order: it reads a block that is free,
 * and takes the result of one that a worker has claimed. Workers claim a little way ahead of it.
 */
import { readSync } from "node:fs";
import { CHUNK_BYTES } from "../documents/document.js";
import type { Marker } from "../formats/format.js";
import type { Written } from "../process/sinks.js";

/** What a worker is told to do. */
export interface Assignment {
  /** The address of the module that has the loop. */
  readonly program: string;
  readonly loop: string;
  readonly descriptor: number;
  readonly size: number;
  readonly blockBytes: number;
  /** Slot 0 is the main thread's block, and the slot after a block's number says who has claimed it. */
  readonly claims: Int32Array;
  /** How far ahead of the main thread a block may be claimed, which bounds the results that wait. */
  readonly reach: number;
  readonly captured: unknown;
  /** The content type of the document that takes the loop's yields. */
  readonly contentType: string | undefined;
}

/** What a worker made of some blocks in a row. One in which anything failed or was logged has no `work`, and the main thread does it again. */
export interface BlockResult {
  readonly block: number;
  /** The block after the last. */
  readonly end: number;
  readonly work?: {
    /** The cursor's state at both ends. */
    readonly seam: string;
    readonly lines: number;
    readonly counts: { file: string; line: number; column: number; done: number }[];
    readonly written: Written | undefined;
    readonly groups: unknown;
  };
}

export const FREE = 0;
export const MAIN = 1;
export const WORKER = 2;

/** Reads a file that several threads share. */
export class BlockFile {
  readonly count: number;
  private readonly buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);

  constructor(private readonly file: Pick<Assignment, "descriptor" | "size" | "blockBytes">) {
    this.count = Math.ceil(file.size / file.blockBytes);
  }

  /** The bytes from a position on, up to an end. They are valid until the next call. */
  read(position: number, end: number): Buffer {
    return this.buffer.subarray(
      0,
      readSync(this.file.descriptor, this.buffer, 0, Math.min(CHUNK_BYTES, end - position), position),
    );
  }

  /** Where a block starts: at the first likely record after its nominal start. This is a guess, which the cursors then prove. */
  start(block: number, marker: Marker | undefined): number {
    const { size, blockBytes } = this.file;
    return block === 0 ? 0 : block >= this.count ? size : this.seamAfter(block * blockBytes, marker);
  }

  seamAfter(position: number, marker: Marker | undefined): number {
    const found = marker === undefined ? -1 : this.read(position, this.file.size).indexOf(marker.text, 0, "latin1");
    return found < 0 ? position : position + found + marker!.offset;
  }
}
