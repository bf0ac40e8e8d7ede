import { execFile, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const projectRoot = fileURLToPath(new URL("../../", import.meta.url));
export const cli = join(projectRoot, "dist/cli.js");

/** Writes files under a folder. */
export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

/** A new folder with these files, removed when the test ends. */
export function folderWith(files: Record<string, string | Uint8Array> = {}, whenDone = onTestFinished) {
  const folder = mkdtempSync(join(tmpdir(), "flowc-test-"));
  whenDone(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

const environment = (folder: string, env = {}) => ({
  ...process.env,
  NO_COLOR: "1",
  FLOWC_HOME: join(folder, ".flowc"),
  ...env,
});

/** Runs a program in a folder to its end. */
export function execute(
  folder: string,
  program: string,
  args: string[],
  { env = {}, input = "" as string | Uint8Array } = {},
) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(
      program,
      args,
      { cwd: folder, env: environment(folder, env), maxBuffer: 2 ** 30 },
      (_error, stdout, stderr) => resolve({ status: child.exitCode, stdout, stderr }),
    );
    child.stdin!.on("error", () => undefined).end(input);
  });
}

/** Runs the built command line in a folder to its end. */
export const flowc = (folder: string, args: string[], options = {}) =>
  execute(folder, process.execPath, [cli, ...args], options);

/** Starts the built command line, which is killed when the test ends. `output` is what it has printed so far. */
export function startFlowc(folder: string, args: string[], env = {}, script = cli) {
  const child = spawn(process.execPath, [script, ...args], { cwd: folder, env: environment(folder, env) });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  const exited = new Promise<number | null>((resolve) => child.on("close", resolve));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  return { child, output, exited };
}
