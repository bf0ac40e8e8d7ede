// Packs the emitter's two large libraries so that they load quickly: each as one minified script, with V8's bytecode beside it.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "rolldown";
import { bytecodeFile, runScript } from "./precompiled/script.mjs";

/** Running this through a library has V8 compile the functions that the emitter will call. */
const SAMPLE = `import { type Row, csv } from "runtime";
/** A record. */
export interface Order { id: number; note?: string | null; status: "OPEN" | "SHIPPED"; lines: { price: number }[] }
export const Order = csv<Order>({ fields: [{ key: "id", optional: true }], read: (row) => ({ id: row.int(0), ...rest }) });
export function total(order: Order, rate = 1.5): string[] {
  const failures: string[] = [];
  // A comment.
  if (!(order.id > 0 && order.note?.length !== 2)) failures.push(\`order \${order.id} is \${order.note ?? "empty"}\`);
  else switch (order.status) { case "OPEN": return [rate < -1 ? "a" : ("b" as string)]; default: throw new Error("c"); }
  return failures;
}
export const Bill = defineProcess<Parameters, void>({ async body(run, { input }) {
  let sum = 0;
  for (const line of order.lines) sum += line.price * 2;
  await run.each(Order.records(input), (order) => { try { out.begin().text(order.note!).end(); } catch (error) { return; } });
} });`;

/** How each library of compiler/emit/libraries is warmed up. */
const LIBRARIES = {
  "ts-morph"({ Project, StructureKind }) {
    const typed = { name: "name", type: "string", docs: ["Text."] };
    const statements = [
      SAMPLE,
      { kind: StructureKind.Interface, ...typed, properties: [typed] },
      { kind: StructureKind.Function, ...typed, parameters: [typed], returnType: "void", statements: ["return;"] },
      { kind: StructureKind.VariableStatement, declarations: [{ ...typed, initializer: "0" }] },
    ];
    const project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });
    project.removeSourceFile(project.createSourceFile("module.ts", { statements }));
  },
  prettier: ({ format, babel, estree }) => format(SAMPLE, { parser: "babel-ts", plugins: [babel, estree] }),
};

/** The emitter checks no types, so it needs none of the 3 MB of declarations that ts-morph carries. */
const withoutDeclarations = {
  name: "without-declarations",
  transform: {
    filter: { id: /ts-morph-common\.js$/ },
    handler: (code) => code.replace("return libFiles;", "return [];"),
  },
};

/** In ASCII, since V8 would otherwise take two bytes for each character of the script. */
const licenceOf = (name) => `/*!\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").replaceAll("©", "(c)")}*/`;

/** Writes the packed libraries to dist/chunks. */
export async function precompile() {
  for (const [name, warmUp] of Object.entries(LIBRARIES)) {
    const file = resolve(`dist/chunks/${name}.cjs`);
    await build({
      input: `compiler/emit/libraries/${name}.ts`,
      platform: "node",
      external: ["source-map-support"],
      plugins: [withoutDeclarations],
      logLevel: "silent",
      output: {
        file,
        format: "cjs",
        minify: { compress: false, mangle: true, codegen: { asciiOnly: true } },
        comments: { legal: true },
        postBanner: licenceOf(name),
      },
    });
    const { script, exports } = runScript(file);
    await warmUp(exports);
    writeFileSync(bytecodeFile(file), script.createCachedData());
  }
}

/** A plugin that has the compiler load the packed libraries. */
export const usePrecompiled = {
  name: "use-precompiled",
  resolveId: {
    filter: { id: /\/libraries\/[\w-]+\.js$/ },
    handler: (id) => resolve(`scripts/precompiled/${/([\w-]+)\.js$/.exec(id)[1]}.mjs`),
  },
};
