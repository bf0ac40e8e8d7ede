// Times whole processes side by side.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const benchFolder = fileURLToPath(new URL("..", import.meta.url));
export const dataFolder = join(benchFolder, "data");
export const flowc = [process.execPath, join(benchFolder, "../dist/cli.js")];
mkdirSync(dataFolder, { recursive: true });

/** One run of a command under GNU time: wall and CPU seconds, and peak memory in MB. */
export async function measure({ command, stdout, cwd = benchFolder, env, status = 0 }) {
  const report = join(dataFolder, `time-${process.pid}.txt`);
  const output = stdout === undefined ? "ignore" : openSync(stdout, "w");
  const started = performance.now();
  const child = spawn("/usr/bin/time", ["-q", "-f", "%U %S %M", "-o", report, ...command], {
    cwd,
    env: { ...process.env, FLOWC_HOME: join(dataFolder, "home"), ...env },
    stdio: ["ignore", output, "pipe"],
  });
  let errors = "";
  child.stderr.on("data", (text) => (errors = (errors + text).slice(-4000)));
  const [code] = await once(child, "close");
  const wall = (performance.now() - started) / 1000;
  if (stdout !== undefined) closeSync(output);
  if (code !== status) throw new Error(`${command.join(" ")} ended with ${code}:\n${errors}`);
  const [user, system, kilobytes] = readFileSync(report, "utf8").trim().split(" ").map(Number);
  rmSync(report);
  return { wall, cpu: user + system, memory: kilobytes / 1024 };
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** A contender that takes longer than this is run once. */
const SLOW_SECONDS = 8;

/**
 * Runs contenders in turns and gives the medians. Each has a `name`, what `measure` takes, and perhaps `before`, which is not
 * timed. `digest` sums up what a contender has just produced, and must agree among all of them.
 */
export async function race(contenders, { runs, digest }) {
  const samples = contenders.map(() => []);
  let agreed;
  for (let run = 0; run < runs; run++) {
    for (const [index, contender] of contenders.entries()) {
      if (samples[index][0]?.wall > SLOW_SECONDS) continue;
      await contender.before?.();
      samples[index].push(await measure(contender));
      if (run > 0 || digest === undefined) continue;
      const found = await digest(contender);
      agreed ??= found;
      if (found !== agreed)
        throw new Error(
          `the output of ${contender.name} (${found}) differs from that of ${contenders[0].name} (${agreed})`,
        );
    }
  }
  const middle = (index, key) => median(samples[index].map((sample) => sample[key]));
  return contenders.map(({ name }, index) => ({
    name,
    wall: middle(index, "wall"),
    cpu: middle(index, "cpu"),
    memory: middle(index, "memory"),
  }));
}

/** Prints a Markdown table's head, and gives the function that prints a row. */
export function table(title, columns) {
  const row = (cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n${title}\n`);
  row(columns);
  row(columns.map(() => "---"));
  return row;
}

/** Prints a table's head, and gives the function that prints a race whose first contender is flowc. */
export function raceTable(title) {
  const row = table(title, ["Job", "Tool", "Wall s", "CPU s", "Memory MB", "flowc is faster by"]);
  return (job, results) =>
    results.forEach(({ name, wall, cpu, memory }, index) =>
      row([
        index === 0 ? job : "",
        name,
        wall.toFixed(2),
        cpu.toFixed(2),
        memory.toFixed(0),
        index === 0 ? "" : (wall / results[0].wall).toFixed(2),
      ]),
    );
}
