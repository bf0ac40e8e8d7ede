import type { Content } from "./document.js";
import { Spool } from "./spool.js";

const BLOCK_BYTES = 256 * 1024;

/** Makes a stream that can be read once into content that can be read again, by several readers at a time too. */
export function replayable(stream: AsyncIterable<Uint8Array>): Content {
  const iterator = stream[Symbol.asyncIterator]();
  const blocks: Spool[] = [];
  /** The chunks that came after the last block. */
  let recent: Uint8Array[] = [];
  let recentBytes = 0;
  let pulling: Promise<boolean> | undefined;

  async function pull(): Promise<boolean> {
    const chunk = await iterator.next();
    if (chunk.done) return false;
    if (recentBytes >= BLOCK_BYTES) {
      const block = new Spool();
      block.append(Buffer.concat(recent));
      blocks.push(block);
      recent = [];
      recentBytes = 0;
    }
    recent.push(chunk.value);
    recentBytes += chunk.value.length;
    // Left in place at the end or on a failure, so that every later reader meets the same.
    pulling = undefined;
    return true;
  }

  async function* open(): AsyncGenerator<Uint8Array> {
    let block = 0;
    let chunk = 0;
    let offset = 0;
    for (;;) {
      if (block < blocks.length) {
        const [bytes] = offset < blocks[block].size ? blocks[block].chunks() : [];
        if (bytes !== undefined) yield bytes.subarray(offset);
        block++;
        chunk = offset = 0;
      } else if (chunk < recent.length) {
        offset += recent[chunk].length;
        yield recent[chunk++];
      } else if (!(await (pulling ??= pull()))) return;
    }
  }

  return { open };
}
