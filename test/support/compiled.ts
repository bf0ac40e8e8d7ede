import { join } from "node:path";
import { expect } from "vitest";
import { compile, type CompileOptions, memoryHost, renderDiagnostic } from "../../compiler/index.js";
import { execute, folderWith, projectRoot, writeFiles } from "./cli.js";

/** The generated files of a program that must compile, by path. */
export async function generated(files: Record<string, string>, options: CompileOptions = {}) {
  const entries = Object.keys(files).filter((path) => path.endsWith(".flow"));
  const { files: output, diagnostics } = await compile(entries, memoryHost(files), options);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  expect(errors.map((error) => renderDiagnostic(error, { color: false })).join("\n")).toBe("");
  return Object.fromEntries(output.map(({ path, text }) => [path, text]));
}

/** Compiles a program and imports it, linked against the runtime's source. */
export async function imported(source: string, options: CompileOptions = {}) {
  const folder = folderWith(await generated({ "main.flow": source }, { pretty: false, ...options }));
  return import(join(folder, "generated/main.ts"));
}

/** What `tsc --strict` says about the TypeScript in a folder: nothing, if all is well. */
export async function typeErrors(folder: string) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    verbatimModuleSyntax: true,
    target: "es2023",
    lib: ["es2023", "es2024.string"],
    module: "nodenext",
    types: ["node"],
    typeRoots: [join(projectRoot, "node_modules/@types")],
    paths: {
      flowc: [join(projectRoot, "compiler/index.ts")],
      "flowc/runtime": [join(projectRoot, "runtime/index.ts")],
      "flowc/runtime/*": [join(projectRoot, "runtime/entries/*.ts")],
    },
  };
  writeFiles(folder, { "tsconfig.json": JSON.stringify({ compilerOptions }), "package.json": '{ "type": "module" }' });
  const { status, stdout, stderr } = await execute(folder, process.execPath, [
    join(projectRoot, "node_modules/typescript/bin/tsc"),
    "--pretty",
    "false",
  ]);
  return status === 0 ? "" : `${stdout}${stderr}` || "tsc failed";
}
