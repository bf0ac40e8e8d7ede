/** Reads ASCII digits four at a time. Up to three bytes past the last one are looked at, and must exist. */
const ZEROS = 0x30303030;
const HIGH_BITS = 0x80808080 | 0;

/** The high bit of each byte that is above 9. */
const aboveNine = (word: number): number => (((word & 0x7f7f7f7f) + 0x76767676) | word) & HIGH_BITS;

/** The number that one to four bytes spell, or -1 if one of them is no digit. */
export function fewDigits(words: DataView, start: number, count: number): number {
  const digits = (words.getInt32(start, true) ^ ZEROS) << (32 - (count << 3));
  if (aboveNine(digits) !== 0) return -1;
  const pairs = (Math.imul(digits, 10) + (digits >> 8)) & 0x00ff00ff;
  return (Math.imul(pairs, 100) + (pairs >> 16)) & 0xffff;
}

/** The same for one to eight bytes. */
export function digitsOf(words: DataView, start: number, count: number): number {
  if (count <= 4) return fewDigits(words, start, count);
  const high = fewDigits(words, start, (count - 4) | 0);
  const low = fewDigits(words, (start + count - 4) | 0, 4);
  return (high | low) < 0 ? -1 : (Math.imul(high, 10_000) + low) | 0;
}

/** The position of the first byte that is no digit. There must be one. */
export function digitsEnd(words: DataView, start: number): number {
  for (let at = start; ; at = (at + 4) | 0) {
    const others = aboveNine(words.getInt32(at, true) ^ ZEROS);
    if (others !== 0) return (at + (lowestBit(others) >> 3)) | 0;
  }
}

/** The position of the lowest bit that is set. */
export const lowestBit = (bits: number): number => 31 - Math.clz32(bits & (0 - bits));
