import { checked } from "../checked.js";
import { counted, say } from "../terminal.js";
import { openWorkspace } from "../workspace.js";

/** `flowc check`. */
export function checkCommand(paths: string[]): void {
  const { modules } = checked(openWorkspace(paths));
  say(`Checked ${counted(modules.length, "file")}: no errors.`);
}
