/**
 * Each folder is a case: `.flow` files, their data, and `commands.txt` with a flowc command on each line. `expected/` holds the
 * generated code and a transcript of the commands. `npm run test:update` rewrites it.
 */
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flowc, folderWith } from "../support/cli.js";
import { generated, typeErrors } from "../support/compiled.js";

const here = import.meta.dirname;
const cases = readdirSync(here).filter((name) => statSync(join(here, name)).isDirectory());
const compiling = cases.filter((name) => !name.startsWith("errors-"));

function filesIn(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = paths.filter((path) => !/^(expected|\.flowc)\b/.test(path) && statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

test.each(compiling)("%s compiles to the expected code", async (name) => {
  for (const [path, text] of Object.entries(await generated(filesIn(join(here, name)), { out: "expected" }))) {
    await expect(text).toMatchFileSnapshot(join(here, name, path));
  }
});

test.concurrent.for(cases.filter((name) => existsSync(join(here, name, "commands.txt"))))("%s runs as expected", async (name, { expect, onTestFinished }) => {
  const folder = folderWith(filesIn(join(here, name)), onTestFinished);
  let transcript = "";
  for (const command of readFileSync(join(folder, "commands.txt"), "utf8").trim().split("\n")) {
    const before = filesIn(folder);
    const { status, stdout, stderr } = await flowc(folder, command.split(" "));
    const after = filesIn(folder);
    transcript += `$ flowc ${command}\n${stdout}${stderr && `-- standard error\n${stderr}`}-- exit ${status}\n`;
    for (const path of Object.keys(before)) if (!(path in after)) transcript += `-- removed ${path}\n`;
    for (const [path, text] of Object.entries(after)) if (text !== before[path]) transcript += `-- wrote ${path}\n${text}`;
    transcript += "\n";
  }
  await expect(transcript.replaceAll(folder, ".")).toMatchFileSnapshot(join(here, name, "expected/transcript.txt"));
});

test("the expected code passes tsc --strict", async () => {
  const folder = folderWith();
  for (const name of compiling) cpSync(join(here, name), join(folder, name), { recursive: true });
  expect(await typeErrors(folder)).toBe("");
});
