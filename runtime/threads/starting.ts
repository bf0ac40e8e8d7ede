/** Starts workers. It imports nothing of the runtime, so that one can start while the main thread is still loading that. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";

/** The `workerData` of our own workers. */
export const WORKER_MARK = "flowc loop";

/** A worker takes about as long to start and warm up as one thread takes for this much. */
const BYTES_PER_WORKER = 24 * 1024 * 1024;
/** The main thread writes all the output, and cannot keep up with more. */
const MOST_WORKERS = 7;
/** A worker's young objects die within a chunk, and a small space for them keeps its memory down. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 8 };

let spare: Worker | undefined;

/** How many workers pay for a file, while some are `busy`. `FLOWC_THREADS` caps the threads, the main one included. */
export function workersFor(size: number, setting: string | undefined, busy = 0): number {
  const threads = Number(setting) >= 1 ? Math.floor(Number(setting)) : availableParallelism();
  return Math.min(threads - 1 - busy, Math.floor(size / BYTES_PER_WORKER), MOST_WORKERS);
}

const start = (module: URL): Worker =>
  new Worker(module, { workerData: WORKER_MARK, resourceLimits: RESOURCE_LIMITS, execArgv: [] });

/** Starts a worker that may be wanted soon, on a module that holds the runtime. It keeps no program from ending. */
export function startSpareWorker(module: URL): void {
  spare = start(module).on("error", () => (spare = undefined));
  spare.unref();
}

/** A worker that waits for its assignment. */
export function takeWorker(program: URL): Worker {
  const worker = spare ?? start(program);
  spare = undefined;
  worker.ref();
  return worker;
}
