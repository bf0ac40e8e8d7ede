// Bundles the command line, the compiler and the runtime in one pass, so that they share one copy of each module.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));
const runtimeEntries = readdirSync("runtime/entries").map((file) => [
  `runtime/${file.slice(0, -3)}`,
  `runtime/entries/${file}`,
]);
const entries = [
  ["cli", "compiler/cli/main.ts"],
  ["compiler", "compiler/index.ts"],
  ["prettier", "compiler/format/plugin.ts"],
  ["runtime/index", "runtime/index.ts"],
  ...runtimeEntries,
];

/** Tells this build's compiled programs from another's in the cache. */
function hashOfSources() {
  const hash = createHash("sha256");
  const files = ["compiler", "runtime"].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`),
  );
  for (const file of files.filter((name) => name.endsWith(".ts")).sort()) hash.update(readFileSync(file));
  return hash.digest("hex");
}

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(entries.filter(([, file]) => existsSync(file))),
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: [
    "ts-morph",
    "prettier",
    "esbuild",
    "libsql",
    "pino",
    "@opentelemetry/api",
    ...Object.keys(manifest.peerDependencies ?? {}),
  ],
  define: { FLOWC_VERSION: JSON.stringify(manifest.version), FLOWC_BUILD: JSON.stringify(hashOfSources()) },
  // Bundled CommonJS libraries require Node's own modules.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);',
  },
  logLevel: "warning",
});
if (existsSync("dist/cli.js")) chmodSync("dist/cli.js", 0o755);
if (!process.argv.includes("--no-types")) execSync("npx tsc -p tsconfig.build.json", { stdio: "inherit" });
