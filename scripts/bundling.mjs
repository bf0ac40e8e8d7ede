// What the package and the runtime-only package have in common.
import { readdirSync, readFileSync } from "node:fs";

export const manifest = JSON.parse(readFileSync("package.json", "utf8"));

/** The runtime's entry points, by their name under a folder. */
export function runtimeEntries(folder) {
  const entries = readdirSync("runtime/entries").map((file) => [
    `${folder}${file.slice(0, -3)}`,
    `runtime/entries/${file}`,
  ]);
  return { [`${folder}index`]: "runtime/index.ts", ...Object.fromEntries(entries) };
}

/** Entries that are built together share one copy of each module. */
export const bundling = {
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // Bundled CommonJS libraries require Node's own modules. An app's bundler may have emptied `import.meta`.
  banner: {
    js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url ?? process.execPath);',
  },
  logLevel: "warning",
};
