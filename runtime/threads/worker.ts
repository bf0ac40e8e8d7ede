/** A worker thread: runs a loop's steps on blocks of a file. */
import { parentPort } from "node:worker_threads";
import type { Readable, Records } from "../documents/source.js";
import type { Marker } from "../formats/format.js";
import { jsonl, plainFormat } from "../formats/formats.js";
import { Execution } from "../process/execution.js";
import { collecting, discarding } from "../process/outlet.js";
import { Run } from "../process/run.js";
import { DocumentSink } from "../process/sinks.js";
import { packValue, unpackValue } from "../values/codec.js";
import { BlockRows } from "./block-rows.js";
import { type Assignment, BlockFile, type BlockResult, FREE, WORKER } from "./blocks.js";
import type { SharedLoop } from "./shared-loop.js";

/** After this many blocks in a row that the main thread had to do again, a worker is only in its way. */
const MOST_MISSES = 3;

/** A cursor that has read the start of the file, and stands between two records. */
interface Primed {
  readonly rows: BlockRows;
  readonly marker: Marker;
  readonly seam: string;
}

function prime(file: BlockFile, { size, blockBytes }: Assignment, profile: Readable): Primed {
  const cursor = (profile.format ?? plainFormat).cursor(profile, false);
  let marker: Marker | undefined;
  let end = Math.min(size, blockBytes);
  for (let position = 0; position < end;) {
    const chunk = file.read(position, end);
    position = chunk.length === 0 ? end : position + chunk.length;
    cursor.feed(chunk);
    while (cursor.next()) {
      if (marker === undefined && (marker = cursor.marker?.()) !== undefined) end = file.seamAfter(position, marker);
    }
  }
  const seam = cursor.seam?.();
  if (marker === undefined || seam === undefined) throw new Error("the file cannot be split");
  return { rows: new BlockRows(file, cursor), marker, seam };
}

/**
 * The next block for a worker, waiting until one is within reach. It leaves the first free one, so that the main thread has work
 * until this one is done. The last block is the main thread's too, which sees the file's end.
 */
function claim({ claims, reach }: Assignment, count: number): number | undefined {
  for (;;) {
    const current = Atomics.load(claims, 0);
    let left = current + 1;
    while (Atomics.load(claims, left + 1) === WORKER) left++;
    for (let block = left + 1; block <= current + reach; block++) {
      if (block >= count - 1) return undefined;
      if (Atomics.compareExchange(claims, block + 1, FREE, WORKER) === FREE) return block;
    }
    Atomics.wait(claims, 0, current);
  }
}

/** Does blocks until none is left. */
export async function work(loop: SharedLoop<unknown, unknown>, assignment: Assignment): Promise<void> {
  const file = new BlockFile(assignment);
  const captured = unpackValue(assignment.captured);
  const { result } = loop;
  const format =
    result &&
    [result.format, jsonl(), plainFormat].find((candidate) => candidate?.contentType === assignment.contentType);
  const sink = result && format && DocumentSink.ofResult(result, format);
  const outlet = sink === undefined ? discarding() : collecting(sink);
  let primed: Primed | undefined;

  async function attempt(block: number): Promise<BlockResult["work"]> {
    const giveUp = (): never => {
      throw new Error("this block needs the main thread");
    };
    const execution = new Execution(
      { logger: { info: giveUp, warn: giveUp, error: giveUp }, observer: { failed: giveUp } },
      false,
    );
    let firstLine = 0;
    const records: Records = {
      rows(profile) {
        const { rows, marker } = (primed ??= prime(file, assignment, profile));
        firstLine = rows.cursor.lastLine!();
        rows.position = file.start(block, marker);
        rows.end = file.start(block + 1, marker);
        return rows;
      },
    };
    const groups = await loop.steps(new Run(execution, outlet, outlet, {}), records, captured);
    const { rows, seam } = primed!;
    const { cursor } = rows;
    if (cursor.seam!() !== seam) giveUp();
    const counts = Array.from(execution.tallies, ([{ file: path, line, column }, { done }]) => ({
      file: path,
      line,
      column,
      done,
    }));
    return {
      seam,
      lines: cursor.lastLine!() - firstLine,
      counts,
      written: sink?.takeWritten(),
      groups: groups && packValue(groups.entries()),
    };
  }

  for (
    let misses = 0, block = claim(assignment, file.count);
    block !== undefined;
    block = claim(assignment, file.count)
  ) {
    const done = await attempt(block).catch(() => undefined);
    // The bytes are copied. Once a thread has handed a buffer over, V8 drops its optimised code, and checks every buffer from then on.
    parentPort!.postMessage({ block, work: done } satisfies BlockResult);
    misses = done === undefined ? misses + 1 : 0;
    if (misses >= MOST_MISSES) return;
    if (done === undefined) {
      primed = undefined;
      sink?.clear();
    }
  }
}
