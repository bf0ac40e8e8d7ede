import { relative, resolve } from "node:path";
import { checkProject, createCache } from "../../check/index.js";
import { generate, type OutputFile } from "../../compile.js";
import type { Module } from "../../ir/declarations.js";
import { report } from "../checked.js";
import { Exit, FAILED, usageError } from "../exit.js";
import { differences, update } from "../output-folder.js";
import { counted, say } from "../terminal.js";
import { sourcesOf } from "../watch-sources.js";
import { repeatOnChange, type Watched } from "../watch.js";
import { openWorkspace, projectPath } from "../workspace.js";

export interface CompileFlags {
  readonly out: string;
  readonly runtime?: string;
  readonly check?: boolean;
  readonly watch?: boolean;
}

/** `flowc compile`. */
export async function compileCommand(paths: string[], flags: CompileFlags): Promise<void> {
  const cache = createCache();
  const generated = new WeakMap<Module, OutputFile>();

  async function round(watching?: (watched: Watched) => void): Promise<void> {
    const workspace = openWorkspace(paths, { mayBeEmpty: true });
    const { root } = workspace;
    const out = projectPath(root, flags.out);
    const shown = (path: string): string => relative(".", resolve(root, path));
    const project = checkProject(workspace.entries, workspace, cache);
    watching?.(sourcesOf(workspace, project.files));
    report(project.diagnostics);

    const files: OutputFile[] = [];
    for (const module of project.modules) {
      if (!generated.has(module)) generated.set(module, await generate(module, { out, runtime: flags.runtime }));
      files.push(generated.get(module)!);
    }
    const found = differences(root, out, files);
    if (files.length === 0 && found.orphans.length === 0 && !flags.watch) openWorkspace(paths);
    if (found.foreign.length > 0) {
      throw usageError(
        `${found.foreign.map(shown).join(", ")} would be overwritten, but flowc did not write it; move it, or choose another --out`,
      );
    }
    if (flags.check) {
      for (const file of found.stale) say(`${shown(file.path)} is not what ${file.source} compiles to`);
      for (const orphan of found.orphans) say(`${shown(orphan)} has no source`);
      if (found.stale.length + found.orphans.length > 0)
        throw new Exit(FAILED, "the generated code is stale; run `flowc compile`");
      return say(`${counted(files.length, "file")} up to date.`);
    }
    update(root, out, found);
    const removed = found.orphans.length === 0 ? "" : `, ${found.orphans.length} removed`;
    say(`Compiled ${counted(files.length, "file")} to ${flags.out}: ${found.stale.length} written${removed}.`);
  }

  if (!flags.watch) return round();
  openWorkspace(paths, { mayBeEmpty: true });
  await repeatOnChange(async (watching) => {
    await round(watching).catch((thrown) => {
      if (!(thrown instanceof Exit)) throw thrown;
      if (thrown.message !== "") say(`error: ${thrown.message}`);
    });
    say("Watching for changes.");
  });
}
