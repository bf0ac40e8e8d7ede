import { type CheckedProject, checkProject } from "../check/index.js";
import { hasErrors } from "../compile.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { renderDiagnostic } from "../diagnostics/render.js";
import { Exit, WRONG } from "./exit.js";
import { counted, hasColor, say } from "./terminal.js";
import type { Workspace } from "./workspace.js";

/** Shows diagnostics, and ends the command if any is an error. */
export function report(diagnostics: readonly Diagnostic[]): void {
  const color = hasColor();
  for (const diagnostic of diagnostics)
    process.stderr.write(`${renderDiagnostic(diagnostic, { color }).trimEnd()}\n\n`);
  if (!hasErrors(diagnostics)) return;
  say(`Found ${counted(diagnostics.filter(({ severity }) => severity === "error").length, "error")}.`);
  throw new Exit(WRONG);
}

/** A workspace that has passed the checker. */
export function checked(workspace: Workspace, warn = true): CheckedProject {
  const project = checkProject(workspace.entries, workspace);
  if (warn || hasErrors(project.diagnostics)) report(project.diagnostics);
  return project;
}
