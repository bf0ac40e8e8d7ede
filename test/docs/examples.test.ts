import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, projectRoot, writeFiles } from "../support/cli.js";
import { generated, typeErrors } from "../support/compiled.js";

const pages = ["README.md", ...readdirSync(join(projectRoot, "docs")).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);

/** A block whose fence names a file, as in "```csv rates.csv", is there for the page's other blocks to import or embed. */
function blocksOf(page: string) {
  const fences = readFileSync(join(projectRoot, page), "utf8").matchAll(/^```(\w+)(?: (\S+))?\n(.*?)^```$/gms);
  const files = [...fences].flatMap(([, language, name, text], index) =>
    name || language === "flow" ? [[name ?? `example${index}.flow`, text]] : [],
  );
  return Object.fromEntries(files);
}

test("every example in the docs compiles, and passes tsc --strict", async () => {
  const folder = folderWith();
  let programs = 0;
  for (const page of pages) {
    const files = blocksOf(page);
    programs += Object.keys(files).length;
    writeFiles(join(folder, page), { ...files, ...(await generated(files, { pretty: false })) });
  }
  expect(programs).toBeGreaterThan(10);
  expect(await typeErrors(folder)).toBe("");
});

test.each(pages)("the links of %s lead somewhere", (page) => {
  const links = [...readFileSync(join(projectRoot, page), "utf8").matchAll(/\]\((?!\w+:|#)([^)#\s]+)/g)].map(
    ([, target]) => join(projectRoot, page, "..", target),
  );
  expect(links.filter((target) => !existsSync(target))).toEqual([]);
});
