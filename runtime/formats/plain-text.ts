/** Passes over ordinary ASCII, which is most of any document, eight bytes at a time. */
import { lowestBit } from "../values/digit-words.js";
import { byteClasses } from "./slots.js";

/** 1 for each byte that is SPECIAL or WIDE, and for `]`, at which XML's text must stop too. */
const UNUSUAL = byteClasses([0x5d]).map(Math.sign);

/** The same for two bytes at once, as two bits. */
function pairTable(): Uint8Array {
  const rows = [UNUSUAL, UNUSUAL.map((bit) => bit | 2)];
  const table = new Uint8Array(1 << 16);
  UNUSUAL.forEach((bit, second) => table.set(rows[bit], second << 8));
  return table;
}

const PAIRS = pairTable();

/** Whether `plainEnd` stops at a byte. */
export const isUnusual = (byte: number): boolean => UNUSUAL[byte] === 1;

/** The position of a table's first unusual byte from `start` on. The zero that ends its bytes is one. */
export function plainEnd(words: DataView, start: number): number {
  // V8 builds a table's address into the code only through a local name.
  const pairs = PAIRS;
  for (let at = start; ; at = (at + 8) | 0) {
    const low = words.getInt32(at, true);
    const high = words.getInt32((at + 4) | 0, true);
    const found =
      pairs[low & 0xffff] | (pairs[low >>> 16] << 2) | (pairs[high & 0xffff] << 4) | (pairs[high >>> 16] << 6);
    if (found !== 0) return (at + lowestBit(found)) | 0;
  }
}
