const HEAD_BYTES = 16;

/** The bits of a word's first bytes, for any count. */
export const maskOf = (count: number): number => (count >= 4 ? -1 : ~(-1 << (Math.max(count, 0) << 3)));

/** Bytes that are compared four at a time, and the first sixteen without a loop. */
export class Spelling {
  declare readonly length: number;
  declare private readonly first: number;
  declare private readonly second: number;
  declare private readonly third: number;
  declare private readonly fourth: number;
  declare private readonly firstMask: number;
  declare private readonly secondMask: number;
  declare private readonly thirdMask: number;
  declare private readonly fourthMask: number;
  /** The words after those, the last of which may overlap the one before. */
  declare private readonly tail: number[] | undefined;

  constructor(bytes: Uint8Array) {
    const { length } = bytes;
    const wordAt = (at: number): number =>
      bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    this.length = length;
    this.first = wordAt(0);
    this.second = wordAt(4);
    this.third = wordAt(8);
    this.fourth = wordAt(12);
    this.firstMask = maskOf(length);
    this.secondMask = maskOf(length - 4);
    this.thirdMask = maskOf(length - 8);
    this.fourthMask = maskOf(length - 12);
    this.tail =
      length > HEAD_BYTES
        ? Array.from({ length: (length - HEAD_BYTES + 3) >> 2 }, (_, index) => wordAt(this.tailAt(index)))
        : undefined;
  }

  /** It holds no zero byte, so the one that ends a table's bytes stops the comparison. */
  isAt(words: DataView, start: number): boolean {
    const differences =
      ((words.getInt32(start, true) ^ this.first) & this.firstMask) |
      ((words.getInt32((start + 4) | 0, true) ^ this.second) & this.secondMask) |
      ((words.getInt32((start + 8) | 0, true) ^ this.third) & this.thirdMask) |
      ((words.getInt32((start + 12) | 0, true) ^ this.fourth) & this.fourthMask);
    return differences === 0 && (this.length <= HEAD_BYTES || this.tailIsAt(words, start));
  }

  private tailAt(index: number): number {
    return Math.min(HEAD_BYTES + index * 4, this.length - 4);
  }

  private tailIsAt(words: DataView, start: number): boolean {
    const tail = this.tail!;
    for (let index = 0; index < tail.length; index++) {
      if (words.getInt32(start + this.tailAt(index), true) !== tail[index]) return false;
    }
    return true;
  }
}
