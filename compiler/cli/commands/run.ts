import { loadProgram } from "../load.js";
import { type RunFlags, runProcess } from "../run-process.js";
import { openWorkspace } from "../workspace.js";

/** `flowc run`. */
export async function runCommand(file: string, name: string | undefined, flags: RunFlags): Promise<void> {
  await runProcess(await loadProgram(openWorkspace([file])), name, flags);
}
