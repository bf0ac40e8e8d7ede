// Stands in for compiler/emit/libraries/prettier.ts in the build.
import { fileURLToPath } from "node:url";
import { runScript } from "./script.mjs";

export const { babel, estree, format } = runScript(fileURLToPath(new URL("prettier.cjs", import.meta.url))).exports;
