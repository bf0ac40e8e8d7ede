// How each peer is installed and started.
import { execSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { benchFolder } from "./measure.mjs";

const SAXON = process.env.SAXON_JAR ?? "/usr/share/java/Saxon-HE.jar";
const onPath = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

/** Installs the peers that come from npm. */
export function installPeers() {
  if (!existsSync(join(benchFolder, "node_modules")))
    execSync("npm ci --ignore-scripts", { cwd: benchFolder, stdio: ["ignore", 2, 2] });
}

const system = {
  Saxon: { isPresent: () => existsSync(SAXON) && onPath("java"), debian: "libsaxonhe-java default-jre-headless" },
  xsltproc: { isPresent: () => onPath("xsltproc"), debian: "xsltproc" },
  Miller: { isPresent: () => onPath("mlr"), debian: "miller" },
};

/** Whether a peer can be run. One that cannot is named, with the way to get it. */
export function isAvailable(name) {
  if (!(name in system) || system[name].isPresent()) return true;
  console.error(`${name} is left out: it is not installed (on Debian: apt-get install ${system[name].debian})`);
  return false;
}

/** A program under `bench/`, with room for the peers that hold a whole file. */
export const node = (script, ...args) => [
  process.execPath,
  "--max-old-space-size=12000",
  join(benchFolder, script),
  ...args,
];

export const saxon = (stylesheet, input, output) => [
  "java",
  "-XX:+UseParallelGC",
  "-Xmx12g",
  "-cp",
  SAXON,
  "net.sf.saxon.Transform",
  `-s:${input}`,
  `-xsl:${stylesheet}`,
  `-o:${output}`,
];
