import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { flowc, folderWith, projectRoot } from "../support/cli.js";

const examples = join(projectRoot, "dsl-examples");
const files = readdirSync(examples, { recursive: true, encoding: "utf8" });
const inProject = (...args) => flowc(projectRoot, args, { env: { FLOWC_HOME: folderWith() } });

/** Each picture that a README shows is named for what it draws. */
const diagrams = files
  .filter((file) => basename(file) === "README.md")
  .flatMap((file) =>
    Array.from(readFileSync(join(examples, file), "utf8").matchAll(/\((\w+)\.svg\)/g), ([, name]) => [
      join(file, ".."),
      name,
    ]),
  );

test("the examples are formatted, and their only warnings are those that a README explains", async () => {
  const { status, stderr } = await inProject("check", "dsl-examples");
  const warning = "warning[repeated-write]: a redelivery would repeat `bus.publish`, adding a second copy";
  expect([status, stderr.match(/^warning.*/gm)]).toEqual([0, [warning, warning]]);
  expect(await inProject("fmt", "--check", "dsl-examples")).toMatchObject({ status: 0 });
});

test("the examples' own tests pass, and each example has some", async () => {
  const { status, stdout, stderr } = await inProject("test", "dsl-examples");
  expect(status, stdout + stderr).toBe(0);
  const tested = new Set((stdout + stderr).match(/(?<=^ok +dsl-examples\/)[^/]+/gm));
  expect(tested).toEqual(new Set(diagrams.map(([example]) => example)));
});

test.concurrent.for(diagrams)("the diagram %s/%s.svg is fresh", async ([example, name], { expect }) => {
  const { status, stdout } = await flowc(join(examples, example), [
    "graph",
    ".",
    ...(name === "project" ? [] : [name]),
  ]);
  expect(status).toBe(0);
  await expect(stdout).toMatchFileSnapshot(join(examples, example, `${name}.svg`));
});
