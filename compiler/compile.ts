/** The pipeline: parse and check, lower and emit, format. It does no I/O of its own. */
import { checkProject, type Host } from "./check/index.js";
import type { Diagnostic } from "./diagnostics/diagnostic.js";
import { type EmitOptions, outputPath } from "./emit/context.js";
import type { Module } from "./ir/declarations.js";

export interface CompileOptions extends Partial<EmitOptions> {
  /** Set to false where nobody will read the output. */
  readonly pretty?: boolean;
}

/** A generated module. Both paths are from the project's root. */
export interface OutputFile {
  readonly path: string;
  readonly source: string;
  readonly text: string;
}

export interface Compiled {
  /** One for each entry and each file that they import; none if there is an error. */
  readonly files: OutputFile[];
  readonly diagnostics: Diagnostic[];
}

/** Whether any of these stops compilation. */
export const hasErrors = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ severity }) => severity === "error");

/** The TypeScript of a module that has been checked without errors. */
export async function generate(
  module: Module,
  { pretty = true, out = "generated", runtime = "flowc/runtime", ...rest }: CompileOptions = {},
): Promise<OutputFile> {
  // Loading ts-morph and prettier takes longer than checking most projects does.
  const { emitModule } = await import("./emit/module.js");
  const code = emitModule(module, { ...rest, out, runtime });
  const text = pretty ? await (await import("./emit/prettify.js")).prettify(code) : code;
  return { path: outputPath(module.file.path, out), source: module.file.path, text };
}

/** Compiles some `.flow` files and all that they import, reading every file through the host. */
export async function compile(entries: string[], host: Host, options?: CompileOptions): Promise<Compiled> {
  const { modules, diagnostics } = checkProject(entries, host);
  const files: OutputFile[] = [];
  if (!hasErrors(diagnostics)) for (const module of modules) files.push(await generate(module, options));
  return { files, diagnostics };
}

/** A host that reads from texts or bytes, by path. */
export function memoryHost(files: Readonly<Record<string, string | Uint8Array>>): Host {
  const contents = new Map(Object.entries(files));
  return {
    read(path) {
      const content = contents.get(path);
      return typeof content === "string" ? Buffer.from(content) : content;
    },
  };
}
