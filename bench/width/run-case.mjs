// node run-case.mjs TITLE OUTPUT INPUT MEGABYTES [MODULE]: runs a case's script, or with a compiled module, an app that uses it.
import { createReadStream, createWriteStream } from "node:fs";
import { pathToFileURL } from "node:url";
import { cases } from "./cases.mjs";

async function wholeResult({ Main, Result }, out, path) {
  const values = await Main.run({ input: createReadStream(path) });
  out.write(Result === undefined ? values.join("\n") : Result.stringify(values));
}

const [title, output, path, megabytes, module] = process.argv.slice(2);
const { script, app = wholeResult } = cases.find((candidate) => candidate.title === title);
const out = createWriteStream(output);
if (module === undefined) await script(out, path, Number(megabytes));
else await app(await import(pathToFileURL(module).href), out, path, Number(megabytes));
out.end();
