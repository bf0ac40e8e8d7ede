/**
 * A slice of 13 or more characters keeps its whole chunk alive in V8. Slices cost far less than copies, so they are used
 * until the heap has grown, which is the sign that something keeps them. That bounds what a few kept strings can hold on to.
 */
const CHECK_EVERY_BYTES = 4 << 20;
const GROWTH_BYTES = 40 << 20;
/** Node keeps larger strings outside the heap, where their growth would go unseen. */
const LARGEST_SHARED_BYTES = 512 << 10;

let unchecked = 0;
let smallestHeap = Infinity;
let roomy = true;

/** V8 copies slices up to this length, so they keep nothing alive. */
export const LONGEST_COPIED_SLICE = 12;

/** Whether long slices of a new string of this size may be handed out. */
export function mayShare(size: number): boolean {
  unchecked += size;
  if (unchecked >= CHECK_EVERY_BYTES) {
    unchecked = 0;
    const { heapUsed } = process.memoryUsage();
    smallestHeap = Math.min(smallestHeap, heapUsed);
    roomy = heapUsed - smallestHeap < GROWTH_BYTES;
  }
  return roomy && size <= LARGEST_SHARED_BYTES;
}
