#!/usr/bin/env node
/** The commands. Each is loaded only when it is used, which keeps start-up short. */
import { InvalidArgumentError, Option } from "commander";
import { createCommandLine, main, wholeNumber, withRunOptions, withServeOptions } from "./command-line.js";
import { version } from "./installation.js";

const flowc = createCommandLine("flowc")
  .description("Integration as code: compiles .flow files to TypeScript.")
  .version(version);

flowc
  .command("init [folder]")
  .description("make a small working project")
  .action(async (folder) => (await import("./commands/init.js")).initCommand(folder));

flowc
  .command("check [paths...]")
  .description("report every error in the source")
  .action(async (paths) => (await import("./commands/check.js")).checkCommand(paths));

flowc
  .command("compile [paths...]")
  .description("write TypeScript for each .flow file")
  .option("-o, --out <folder>", "where the output goes", "generated")
  .option("--runtime <name>", "the package that generated code imports (default: flowc/runtime)")
  .option("--check", "write nothing, and fail if the output is stale")
  .option("-w, --watch", "compile again on each change")
  .action(async (paths, flags) => (await import("./commands/compile.js")).compileCommand(paths, flags));

withRunOptions(flowc.command("run <file> [process]"))
  .description("compile a process and run it")
  .action(async (file, name, flags) => (await import("./commands/run.js")).runCommand(file, name, flags));

withServeOptions(flowc.command("serve [paths...]"))
  .description("run schedules and listeners until stopped")
  .action(async (paths, flags) => (await import("./commands/serve.js")).serveCommand(paths, flags));

const runs = flowc.command("runs").description("look into the history of runs");

function moment(text: string): number {
  // Without an offset, Date.parse would take the machine's zone.
  const time = /^\d{4}-\d\d-\d\d(T.*(Z|[+-]\d\d:\d\d))?$/.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(time))
    throw new InvalidArgumentError("Give a date or an instant, such as 2027-01-31 or 2027-01-31T06:00:00Z.");
  return time;
}

runs
  .command("list")
  .description("list runs, the newest first")
  .option("--process <name>", "only those of this process")
  .addOption(
    new Option("--status <status>", "only those with this status").choices([
      "running",
      "succeeded",
      "failed",
      "interrupted",
    ]),
  )
  .option("--since <time>", "only those that started on or after this date or instant", moment)
  .option("--limit <number>", "how many to list", wholeNumber, 20)
  .option("--json", "print them as JSON")
  .action(async (flags) => (await import("./commands/runs.js")).listCommand(flags));

runs
  .command("show <id>")
  .description("show a run's parameters, counts, log and failed documents")
  .option("--json", "print it as JSON")
  .action(async (id, flags) => (await import("./commands/runs.js")).showCommand(id, flags));

withRunOptions(runs.command("retry <id>"))
  .description("run a process again, with the parameters and documents of an earlier run")
  .option("--json", "print the new run as JSON, in place of its result")
  .action(async (id, flags) => (await import("./commands/runs.js")).retryCommand(id, flags));

flowc
  .command("connections [paths...]")
  .description("test each connection")
  .option("--json", "print the results as JSON")
  .action(async (paths, flags) => (await import("./commands/connections.js")).connectionsCommand(paths, flags));

flowc
  .command("fmt [paths...]")
  .description("format the source")
  .option("--check", "change nothing, and fail if a file is not formatted")
  .action(async (paths, flags) => (await import("./commands/fmt.js")).fmtCommand(paths, flags));

await main(flowc);
