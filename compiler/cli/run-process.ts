/** Runs one process from the command line. Nothing here needs the compiler. */
import { Failure } from "../../runtime/failure.js";
import { Abort } from "../../runtime/process/endings.js";
import { type ByteOutlet, resultBytes } from "../../runtime/process/result-bytes.js";
import { type Destination, destinationOf, ReaderLeft } from "./destination.js";
import { Exit, FAILED, usageError } from "./exit.js";
import { parseParameters } from "./parameters.js";
import type { AnyProcess } from "./program.js";
import { Progress } from "./progress.js";

export interface RunFlags {
  readonly param?: string[];
  readonly output?: string;
}

/** Fires on the first SIGINT or SIGTERM. A second one ends the program at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
    controller.abort();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return controller.signal;
}

function outletOf({ definition }: AnyProcess, write: Destination["write"]): ByteOutlet {
  try {
    return resultBytes(definition.result, write);
  } catch (thrown) {
    throw thrown instanceof Failure ? usageError(`the result of ${definition.name} cannot be written: ${thrown.message}`) : thrown;
  }
}

/** Runs a process to its end, writing its result, its log and its failures. */
export async function runProcess(chosen: AnyProcess, flags: RunFlags): Promise<void> {
  const parameters = parseParameters(chosen, flags.param ?? []);
  const progress = new Progress(chosen.definition.name);
  const outlet = outletOf(chosen, (chunk) => {
    if (destination.isVisible && process.stdout.isTTY) progress.clear();
    return destination.write(chunk);
  });
  const destination = destinationOf(flags.output);
  const publishing = { ...outlet, finish: () => outlet.finish().then(() => destination.complete()) };
  const { execution, failure } = await chosen.execute(parameters, publishing, { logger: progress.logger, observer: progress, signal: interruption() });
  if (failure === undefined) return progress.finish(execution, false);

  // Where single documents failed, the others make a whole document. After anything worse it stays visibly unfinished.
  const isWhole = (failure.kind === "data" || failure.kind === "rejected") && !(failure instanceof Abort);
  if (destination.isVisible) await (isWhole ? outlet.finish() : outlet.flush()).catch(() => undefined);
  await destination.abandon();
  if (failure instanceof ReaderLeft) throw new Exit(FAILED);
  if (!execution.hasReported(failure)) progress.logger.error(failure.describe());
  progress.finish(execution, true);
  throw new Exit(FAILED);
}
