import type { Program } from "../../cli/program.js";

/** Imports linked code, which is never written to disk. */
export async function programFrom(code: string, ...entries: string[]): Promise<Program> {
  const { modules } = (await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`)) as Program;
  return { modules, entries };
}
