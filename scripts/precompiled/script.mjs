// Loads a packed library. This and the files beside it become part of dist/chunks.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";

/** Bytecode serves only the kind of Node that made it. Any other compiles the source, as does one started with other V8 flags. */
export const bytecodeFile = (file) => `${file}.${process.version}-${process.platform}-${process.arch}.bytecode`;

/** Runs a CommonJS file, from its bytecode if it has any. */
export function runScript(file) {
  const bytecode = bytecodeFile(file);
  const script = new Script(
    `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, "utf8")}\n})`,
    { filename: file, cachedData: existsSync(bytecode) ? readFileSync(bytecode) : undefined },
  );
  const module = { exports: {} };
  script.runInThisContext()(module.exports, createRequire(file), module, file, dirname(file));
  return { script, exports: module.exports };
}
