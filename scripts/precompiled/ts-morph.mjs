// Stands in for compiler/emit/libraries/ts-morph.ts in the build.
import { fileURLToPath } from "node:url";
import { runScript } from "./script.mjs";

export const { Project, StructureKind, VariableDeclarationKind } = runScript(
  fileURLToPath(new URL("ts-morph.cjs", import.meta.url)),
).exports;
