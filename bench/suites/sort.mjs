// Sorting a file that is far larger than memory: twenty times `--megabytes`.
import { createReadStream, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { input } from "../support/data.mjs";
import { dataFolder, flowc, measure, table } from "../support/measure.mjs";

const orders = {
  head: "id,placed,customer,city,price,note\n",
  record: (id, random) =>
    `${id},${random.date().join("-")},${random.title()} ${random.title()},${random.place()},${random.money()},${Array.from({ length: 12 }, random.word).join(" ")}\n`,
};

/** Rows of one date must keep the order of their ids. */
async function checkOrder(path) {
  let last = "";
  for await (const line of createInterface({ input: createReadStream(path, { start: orders.head.length }) })) {
    const [id, placed] = line.split(",", 2);
    const key = placed + id.padStart(12, "0");
    if (key <= last) throw new Error(`the row ${id} is out of order`);
    last = key;
  }
}

export default async function sort(settings) {
  const megabytes = settings.megabytes * 20;
  const file = input("unsorted.csv", orders, { megabytes });
  const stdout = join(dataFolder, `output-${process.pid}`);
  const { wall, cpu, memory } = await measure({
    command: [...flowc, "run", "sort/sort.flow", "--param", `input=${file}`],
    stdout,
  });
  if (statSync(stdout).size !== statSync(file).size) throw new Error("the output is not as large as the input");
  await checkOrder(stdout);
  rmSync(stdout);
  const row = table("Sorting CSV, whole process, one run", ["MB", "Wall s", "CPU s", "Memory MB"]);
  row([megabytes, wall.toFixed(1), cpu.toFixed(1), memory.toFixed(0)]);
}
