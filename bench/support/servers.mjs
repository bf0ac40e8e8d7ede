// The servers that the tests start, which are written in TypeScript.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { benchFolder, dataFolder } from "./measure.mjs";

/** The exports of a module in test/support/servers, such as `postgres`. */
export async function testServer(name) {
  const outfile = join(dataFolder, `${name}-server.mjs`);
  const entryPoints = [join(benchFolder, `../test/support/servers/${name}.ts`)];
  await build({ entryPoints, outfile, bundle: true, packages: "external", platform: "node", format: "esm" });
  return import(pathToFileURL(outfile).href);
}
