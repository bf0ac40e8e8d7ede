/** The compiler's API. */
export { checkProject, type Host } from "./check/index.js";
export { compile, type Compiled, type CompileOptions, memoryHost, type OutputFile } from "./compile.js";
export type { Diagnostic } from "./diagnostics/diagnostic.js";
export { renderDiagnostic } from "./diagnostics/render.js";
