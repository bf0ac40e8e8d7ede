// npm run example NAME [-- --stand-ins]: walks through an example, or only starts its stand-ins.
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { examplesFolder, exportLine, Stage } from "./support/stage.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { "stand-ins": { type: "boolean" }, folder: { type: "string" } },
});
const names = readdirSync(examplesFolder).filter((name) => existsSync(join(examplesFolder, name, "demo.mjs")));
const [name] = positionals;
if (!names.includes(name)) {
  console.error(`usage: npm run example NAME [-- --stand-ins]\nwhere NAME is one of ${names.join(", ")}`);
  process.exit(2);
}

const { startStandIns, playAlong, demonstrate } = await import(`./${name}/demo.mjs`);
const standIns = await startStandIns?.();
try {
  if (!values["stand-ins"]) await walkThrough();
  else if (standIns === undefined) console.log(`${name} needs no stand-in.`);
  else {
    console.log(`The stand-ins run until Ctrl-C. In another terminal, in dsl-examples/${name}:\n\n${exportLine(standIns.env)}`);
    playAlong?.(standIns);
    await Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  }
} finally {
  await standIns?.close();
}

async function walkThrough() {
  const stage = new Stage(name, join(values.folder ?? join(examplesFolder, "../.flowc/examples"), name), console.log);
  console.log(`# ${name}, in a fresh copy at ${relative(".", stage.folder)}`);
  if (standIns !== undefined) {
    stage.env = standIns.env;
    stage.say(`Stand-ins on loopback play the hosted services.\n$ ${exportLine(stage.env)}`);
  }
  try {
    await demonstrate(stage, standIns);
  } finally {
    await stage.close();
  }
}
