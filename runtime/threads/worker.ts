/** A worker thread: runs a loop's steps on blocks of a file. */
import { parentPort } from "node:worker_threads";
import type { Readable, Records, Source } from "../documents/source.js";
import type { Cursor, Marker } from "../formats/format.js";
import { jsonl, plainFormat } from "../formats/formats.js";
import type { Row } from "../formats/row.js";
import { Execution } from "../process/execution.js";
import { collecting, discarding } from "../process/outlet.js";
import { Run } from "../process/run.js";
import { DocumentSink } from "../process/sinks.js";
import { packValue, unpackValue } from "../values/codec.js";
import { type Assignment, BlockFile, type BlockResult, FREE, WORKER } from "./blocks.js";
import type { SharedLoop } from "./shared-loop.js";

/** After this many blocks in a row that the main thread had to do again, a worker is only in its way. */
const MOST_MISSES = 3;

/** A cursor that has read the start of the file, and stands between two records. */
interface Primed {
  readonly cursor: Cursor;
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
  return { cursor, marker, seam };
}

function blockRows(file: BlockFile, { cursor, marker }: Primed, block: number): Source<Row> {
  let position = file.start(block, marker);
  const end = file.start(block + 1, marker);
  return {
    next: () => cursor.next(),
    value: () => cursor.row(),
    origin: () => undefined,
    async fill() {
      if (position >= end) return false;
      const chunk = file.read(position, end);
      if (chunk.length === 0) throw new Error("the file is cut off");
      position += chunk.length;
      cursor.feed(chunk);
      return true;
    },
    close: async () => undefined,
  };
}

/** The next block for a worker, waiting until one is within reach. The last block is the main thread's, which sees the file's end. */
function claim({ claims, reach }: Assignment, count: number): number | undefined {
  for (;;) {
    const current = Atomics.load(claims, 0);
    for (let block = current + 2; block <= current + reach; block++) {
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
  const sink = result && format && new DocumentSink(result, format);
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
        primed ??= prime(file, assignment, profile);
        firstLine = primed.cursor.lastLine!();
        return blockRows(file, primed, block);
      },
    };
    const groups = await loop.steps(new Run(execution, outlet, outlet, {}), records, captured);
    const { cursor, seam } = primed!;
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
    // Larger buffers are the writer's own, and can be handed over without a copy.
    const buffers = new Set(
      done?.written?.bytes
        .filter((bytes) => bytes.length > Buffer.poolSize)
        .map((bytes) => bytes.buffer as ArrayBuffer),
    );
    parentPort!.postMessage({ block, work: done } satisfies BlockResult, [...buffers]);
    misses = done === undefined ? misses + 1 : 0;
    if (misses >= MOST_MISSES) return;
    if (done === undefined) {
      primed = undefined;
      sink?.clear();
    }
  }
}
