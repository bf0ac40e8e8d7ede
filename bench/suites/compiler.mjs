// The compiler itself: start-up on a small program, and a large project checked, compiled and watched.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dataFolder, flowc, median, race, table } from "../support/measure.mjs";

const shared = (edition) => `profile Address { street: text, city: text, country: text? }

connection outbox: files(url: env("OUTBOX") ?? "outbox")

fn taxed(amount: decimal) -> decimal(2) {
  (amount * 1.${edition}).round(2)
}
`;

/** A file of 100 lines that imports the shared one. */
const feed = (number, edition = 0) => `import { Address, outbox, taxed } from "./shared.flow"

/// One line of feed ${number}.
profile Order${number}: csv {
  id: int @name("Order No")
  placed: date @format("MM/dd/yyyy")
  customer: text @maxLength(80)
  street: text
  city: text
  region: text @default("none")
  quantity: int @min(0)
  price: decimal(2)
  discount: decimal?
  status: "OPEN" | "SHIPPED" | "CANCELLED"
  note: text?
}

profile Invoice${number}: xml(path: "Invoices/Invoice") {
  id: int @attribute
  customer: text @name("Customer")
  address: Address
  due: date
  total: decimal(2) @name("Total")
  priority: "high" | "normal"
  remark: text?
}

profile Summary${number}: jsonl {
  region: text
  orders: int
  units: int
}

const regions = [
  { code: "N", name: "North" },
  { code: "S", name: "South" },
].indexBy(region => region.code)

fn initials(name: text) -> text {
  name.split(" ").map(part => part.left(1).upper()).join("")
}

fn net(order: Order${number}) -> decimal {
  let gross = order.price * order.quantity
  if order.discount != null { gross * (1 - order.discount) } else { gross }
}

map toInvoice(order: Order${number}) -> Invoice${number} {
  let days = match order.status { "OPEN" => ${30 + edition}, else => 14 }
  id: order.id
  customer: "\${order.customer.trim()} (\${initials(order.customer)})"
  address: { street: order.street, city: order.city }
  due: order.placed.plus(days: days)
  total: taxed(net(order))
  priority: if order.quantity > 100 { "high" } else { "normal" }
  remark: order.note?.left(40)
}

rules billable(order: Order${number}) {
  require order.quantity > 0 else "order \${order.id} is empty"
  require order.price < 10000 else "order \${order.id} needs approval"
}

message notice(invoice: Invoice${number}) -> xml """
  <Notice id="<1>">
    <To><2></To>
    <Amount><3></Amount>
  </Notice>
  """ with invoice.id, invoice.customer, invoice.total

process Bill(input: document) {
  let invoices = for order: Order${number} in input {
    where order.status != "CANCELLED"
    check billable(order) else failures {
      notify warn failures.join("; ")
    }
    yield toInvoice(order)
  } catch error {
    notify error "line \${error.line ?? 0}: \${error.message}"
  }
  outbox.write("invoices-${number}.xml", invoices)
  for invoice in invoices {
    where invoice.priority == "high"
    try(retries: 2, wait: 1s) {
      outbox.write("notice-\${invoice.id}.xml", notice(invoice))
    }
  }
}

process Summarise(input: document) -> [Summary${number}] {
  for order: Order${number} in input {
    group by region = regions[order.region]?.name ?? order.region {
      orders: count()
      units: sum(order.quantity)
    }
    sort by units desc
    yield { region, orders, units }
  }
}

`;

function project(files) {
  const folder = join(dataFolder, `project-${files}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(join(folder, "shared.flow"), shared(19));
  for (let number = 0; number < files; number++) writeFileSync(join(folder, `feed-${number}.flow`), feed(number));
  return folder;
}

async function startUp(runs) {
  const cwd = project(1);
  const csv = "Order No,placed,customer,street,city,quantity,price,status\n1,01/31/2026,Ann,Elm,Ely,2,1.50,OPEN\n";
  writeFileSync(join(cwd, "orders.csv"), csv);
  const commands = [
    { name: "node -e 0", command: [process.execPath, "-e", "0"] },
    { name: "check", command: [...flowc, "check"], cwd },
    {
      name: "run, from the cache",
      command: [...flowc, "run", "feed-0.flow", "Summarise", "-p", "input=orders.csv"],
      cwd,
    },
  ];
  await race(commands, { runs: 1 });
  const results = await race(commands, { runs: runs * 5 });
  const row = table("A program of 100 lines", [
    "Command",
    "Wall ms",
    "CPU ms",
    "Times node's wall",
    "Times node's CPU",
  ]);
  const [bare] = results;
  for (const { name, wall, cpu } of results)
    row([
      name,
      (wall * 1000).toFixed(0),
      (cpu * 1000).toFixed(0),
      (wall / bare.wall).toFixed(1),
      (cpu / bare.cpu).toFixed(1),
    ]);
}

async function wholeProjects(runs, wants) {
  let row;
  for (const files of [200, 2000]) {
    const names = ["check", "compile"].filter((name) => wants(`${name} ${files} files`));
    if (names.length === 0) continue;
    row ??= table("Projects of 100 lines a file", ["Command", "Files", "Wall s", "CPU s", "Memory MB"]);
    const cwd = project(files);
    const before = () => rmSync(join(cwd, "generated"), { recursive: true, force: true });
    const commands = names.map((name) => ({ name, command: [...flowc, name], cwd, before }));
    for (const { name, wall, cpu, memory } of await race(commands, { runs }))
      row([name, files, wall.toFixed(2), cpu.toFixed(2), memory.toFixed(0)]);
  }
}

/** Linux counts a process's CPU time in hundredths of a second. */
function cpuMilliseconds(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * 10;
}

async function watching(runs) {
  const cwd = project(200);
  const child = spawn(flowc[0], [...flowc.slice(1), "compile", "--watch"], {
    cwd,
    stdio: ["ignore", "ignore", "pipe"],
  });
  async function round() {
    let said = "";
    while (!said.includes("Watching")) said += (await once(child.stderr, "data"))[0];
    if (!/: [1-9]\d* written/.test(said)) throw new Error(`the change was not compiled:\n${said}`);
  }
  try {
    await round();
    const row = table("One change under --watch, in 200 files", [
      "Changed",
      "Its output, wall ms",
      "The whole round, wall ms",
      "CPU ms",
    ]);
    for (const [what, file, source] of [
      ["a file that none imports", "feed-0.flow", (edition) => feed(0, edition)],
      ["the file that all import", "shared.flow", (edition) => shared(19 + edition)],
    ]) {
      const samples = [];
      for (let edition = 1; edition <= runs * 3; edition++) {
        const [started, cpu] = [Date.now(), cpuMilliseconds(child.pid)];
        writeFileSync(join(cwd, file), source(edition));
        await round();
        const written = statSync(join(cwd, "generated", file.replace(".flow", ".ts"))).mtimeMs - started;
        samples.push({ written, wall: Date.now() - started, cpu: cpuMilliseconds(child.pid) - cpu });
      }
      row([what, ...["written", "wall", "cpu"].map((key) => median(samples.map((sample) => sample[key])).toFixed(0))]);
    }
  } finally {
    child.kill();
  }
}

export default async function compiler({ runs, wants }) {
  if (wants("start-up")) await startUp(runs);
  await wholeProjects(runs, wants);
  if (wants("watch")) await watching(runs);
}
