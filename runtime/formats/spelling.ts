const HEAD_BYTES = 12;

/** The bits of a word's first bytes. */
const maskOf = (count: number): number => (count >= 4 ? -1 : count <= 0 ? 0 : (1 << (count * 8)) - 1);

/** Bytes that are compared four at a time, and the first twelve without a loop. */
export class Spelling {
  declare readonly length: number;
  declare private readonly first: number;
  declare private readonly second: number;
  declare private readonly third: number;
  declare private readonly firstMask: number;
  declare private readonly secondMask: number;
  declare private readonly thirdMask: number;
  /** All its bytes, if there are more. */
  declare private readonly tail: DataView | undefined;

  constructor(bytes: Uint8Array) {
    const { length } = bytes;
    const head = Buffer.concat([bytes], HEAD_BYTES);
    this.length = length;
    this.first = head.readInt32LE(0);
    this.second = head.readInt32LE(4);
    this.third = head.readInt32LE(8);
    this.firstMask = maskOf(length);
    this.secondMask = maskOf(length - 4);
    this.thirdMask = maskOf(length - 8);
    this.tail = length > HEAD_BYTES ? new DataView(Uint8Array.from(bytes).buffer) : undefined;
  }

  /** It holds no zero byte, so the one that ends a table's bytes stops the comparison. */
  isAt(words: DataView, start: number): boolean {
    const differences =
      ((words.getInt32(start, true) ^ this.first) & this.firstMask) |
      ((words.getInt32((start + 4) | 0, true) ^ this.second) & this.secondMask) |
      ((words.getInt32((start + 8) | 0, true) ^ this.third) & this.thirdMask);
    return differences === 0 && (this.length <= HEAD_BYTES || this.tailIsAt(words, start));
  }

  private tailIsAt(words: DataView, start: number): boolean {
    const tail = this.tail!;
    const last = this.length - 4;
    for (let at = HEAD_BYTES; at < last; at += 4) {
      if (words.getInt32(start + at, true) !== tail.getInt32(at, true)) return false;
    }
    return words.getInt32(start + last, true) === tail.getInt32(last, true);
  }
}
