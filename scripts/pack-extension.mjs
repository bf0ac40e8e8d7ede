// node scripts/pack-extension.mjs [FOLDER]: packs the VS Code extension as FOLDER/flowc-VERSION.vsix.
import { execFileSync, execSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { manifest } from "./bundling.mjs";

const source = resolve("editors/vscode");
const { version } = manifest;

/** The packing tools have a lock file of their own, so that nobody else has to install them. */
function installTools() {
  const installed = join(source, "node_modules/.package-lock.json");
  if (existsSync(installed) && statSync(installed).mtimeMs >= statSync(join(source, "package-lock.json")).mtimeMs)
    return;
  execSync("npm ci --ignore-scripts", { cwd: source, stdio: ["ignore", 2, 2] });
}

installTools();
const folder = mkdtempSync(join(tmpdir(), "flowc-extension-"));
try {
  await build({
    entryPoints: ["extension", "server"].map((name) => join(source, `src/${name}.ts`)),
    outdir: join(folder, "dist"),
    outExtension: { ".js": ".cjs" },
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    minifySyntax: true,
    minifyWhitespace: true,
    external: ["vscode"],
    // Bundled ES modules ask for their own address, which CommonJS has as a path.
    banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: {
      "import.meta.url": "bundleUrl",
      FLOWC_VERSION: JSON.stringify(version),
      FLOWC_BUILD: JSON.stringify(version),
    },
    logLevel: "warning",
  });
  for (const name of ["syntaxes", "language-configuration.json", "README.md"])
    cpSync(join(source, name), join(folder, name), { recursive: true });
  cpSync("LICENSE", join(folder, "LICENSE.txt"));
  const extension = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  writeFileSync(
    join(folder, "package.json"),
    JSON.stringify({ ...extension, version, type: undefined, devDependencies: undefined }, undefined, 2),
  );
  const output = resolve(process.argv[2] ?? ".", `flowc-${version}.vsix`);
  const vsce = join(source, "node_modules/@vscode/vsce/vsce");
  execFileSync(
    process.execPath,
    [vsce, "package", "--no-dependencies", "--allow-missing-repository", "--out", output],
    {
      cwd: folder,
      stdio: "inherit",
    },
  );
} finally {
  rmSync(folder, { recursive: true });
}
