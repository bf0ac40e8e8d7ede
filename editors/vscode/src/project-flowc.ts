import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

function installedIn(folder: string): string | undefined {
  const root = join(folder, "node_modules/flowc");
  if (!existsSync(join(root, "package.json"))) return undefined;
  const { bin } = JSON.parse(readFileSync(join(root, "package.json"), "utf8")) as { bin?: { flowc?: string } };
  const command = bin?.flowc && join(root, bin.flowc);
  return command && existsSync(command) ? command : undefined;
}

/** The command line of the flowc that one of the folders has installed. Nothing above them is trusted to be run. */
export const projectFlowc = (folders: readonly string[]): string | undefined => folders.map(installedIn).find(Boolean);
