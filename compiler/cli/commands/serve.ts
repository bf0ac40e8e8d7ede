import { loadProgram } from "../load.js";
import { type ServeFlags, serveProgram } from "../serve-program.js";
import { openWorkspace } from "../workspace.js";

/** `flowc serve`. */
export async function serveCommand(paths: string[], flags: ServeFlags): Promise<void> {
  await serveProgram(await loadProgram(openWorkspace(paths)), flags);
}
