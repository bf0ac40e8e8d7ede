// How soon the language server answers in a project of 20,000 lines, straight after an edit.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { dataFolder, flowc } from "../support/measure.mjs";

const LINES = 20_000;
const TARGET_MS = 100;

const SHARED = `profile Address { street: text, city: text, country: text }
connection db: sql(url: env("DB_URL") ?? "sqlite:shop.db")
fn place(address: Address) -> text { address.city.upper() }
`;

/** One integration, with names of its own. */
const integration = (n) => `
/// One row of export ${n}.
profile Order${n}: json {
  id: int @name("Order No")
  placed: date @format("MM/dd/yyyy")
  customer: text @maxLength(80)
  address: Address
  quantity: int
  price: decimal(2)
  status: "OPEN" | "SHIPPED" | "CANCELLED"
  note: text?
}

profile Invoice${n}: xml(path: "Invoices/Invoice") {
  id: int @attribute
  customer: text
  city: text
  total: decimal(2)
}

map toInvoice${n}(order: Order${n}) -> Invoice${n} {
  ...order
  city: place(order.address)
  total: order.price * order.quantity
}

rules billable${n}(order: Order${n}) {
  require order.quantity > 0 else "order \${order.id} is empty"
}

process Bill${n}(input: document) -> [Invoice${n}] {
  for order: Order${n} in input {
    where order.status != "CANCELLED"
    check billable${n}(order)
    let invoice = toInvoice${n}(order)
    db.upsert("Invoices", invoice, key: ["id"])
    yield invoice
  } catch error {
    notify warn "line \${error.line ?? 0}: \${error.message}"
  }
}
`;

/** Files of equal length, which all import one more. */
function project(count) {
  const each = Math.ceil(LINES / count / (integration(0).split("\n").length - 1));
  const files = Array.from({ length: count }, (_, file) => [
    `flow-${file}.flow`,
    `import { Address, db, place } from "./shared.flow"\n${Array.from({ length: each }, (_, n) => integration(file * each + n)).join("")}`,
  ]);
  return Object.fromEntries([["shared.flow", SHARED], ...files]);
}

async function openEditor(folder, files) {
  const child = spawn(flowc[0], [...flowc.slice(1), "lsp", "--stdio"], { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createProtocolConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  const uriOf = (path) => pathToFileURL(join(folder, path)).href;
  let onDiagnostics;
  let version = 0;
  connection.onNotification("textDocument/publishDiagnostics", (message) => onDiagnostics?.(message));
  connection.listen();
  await connection.sendRequest("initialize", { processId: null, rootUri: uriOf(""), capabilities: {} });
  await connection.sendNotification("initialized", {});
  for (const path of ["shared.flow", "flow-0.flow"]) {
    const textDocument = { uri: uriOf(path), languageId: "flowc", version, text: files[path] };
    await connection.sendNotification("textDocument/didOpen", { textDocument });
  }
  return {
    /** The milliseconds for which the server's main thread has run, which a busy machine does not inflate. Linux only. */
    busy() {
      const file = `/proc/${child.pid}/schedstat`;
      return existsSync(file) ? Number(readFileSync(file, "utf8").split(" ")[0]) / 1e6 : NaN;
    },
    /** Types a space at the end of the first line. */
    edit(path) {
      const at = { line: 0, character: files[path].indexOf("\n") };
      const change = {
        textDocument: { uri: uriOf(path), version: ++version },
        contentChanges: [{ range: { start: at, end: at }, text: " " }],
      };
      return connection.sendNotification("textDocument/didChange", change);
    },
    diagnostics: () =>
      new Promise(
        (resolve) => (onDiagnostics = (message) => message.version === version && resolve(message.diagnostics)),
      ),
    /** A request with the cursor after the first `before` in a file. */
    ask(method, path, before, more) {
      const lines = files[path].slice(0, files[path].indexOf(before) + before.length).split("\n");
      const position = { line: lines.length - 1, character: lines.at(-1).length };
      return connection.sendRequest(`textDocument/${method}`, {
        textDocument: { uri: uriOf(path) },
        position,
        ...more,
      });
    },
    async close() {
      await connection.sendRequest("shutdown");
      await Promise.all([once(child, "close"), connection.sendNotification("exit")]);
      connection.dispose();
    },
  };
}

const own = "flow-0.flow";
const shared = "shared.flow";
const context = { includeDeclaration: true };

/** A name, the file that is edited just before, and a request that tells whether its answer is right. */
/** @type {[string, string, (editor: object) => Promise<unknown>][]} */
const REQUESTS = [
  ["errors", own, async (editor) => (await editor.diagnostics()).length === 0],
  [
    "completion of a field",
    own,
    async (editor) => (await editor.ask("completion", own, "place(order.")).items[0].label === "id",
  ],
  [
    "completion of a step",
    own,
    async (editor) => (await editor.ask("completion", own, "in input {\n    ")).items.length > 20,
  ],
  [
    "signature help",
    own,
    async (editor) => (await editor.ask("signatureHelp", own, "db.upsert(")).activeParameter === 0,
  ],
  ["hover", own, (editor) => editor.ask("hover", own, "order.pri")],
  ["definition", own, async (editor) => (await editor.ask("definition", own, "city: pla")).length === 1],
  [
    "references to a field",
    own,
    async (editor) => (await editor.ask("references", own, "  custom", { context })).length === 2,
  ],
  [
    "rename of a field",
    own,
    async (editor) => (await editor.ask("rename", own, "  custom", { newName: "buyer" })).changes,
  ],
  ["outline", own, async (editor) => (await editor.ask("documentSymbol", own, "")).length > 0],
  ["formatting", own, async (editor) => (await editor.ask("formatting", own, "", { options: {} })).length === 1],
  [
    "completion in the shared file",
    shared,
    async (editor) => (await editor.ask("completion", shared, "{ address.")).items[0].label === "street",
  ],
  ["hover after editing the shared file", shared, (editor) => editor.ask("hover", own, "city: pla")],
  [
    "references from the shared file",
    shared,
    async (editor) => (await editor.ask("references", shared, "fn pla", { context })).length > 400,
  ],
];

async function timeRequests(count, { runs, wants }) {
  const folder = join(dataFolder, `editor-${process.pid}`);
  const files = project(count);
  mkdirSync(folder);
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
  const editor = await openEditor(folder, files);
  const rounds = runs * 7;
  const lines = Object.values(files).join("").split("\n").length;
  console.log(
    `\n${lines} lines in ${count + 1} files: milliseconds from an edit to the answer, ${rounds} times each\n`,
  );
  console.log(`| Request | Median | 90th percentile | Within ${TARGET_MS} ms | Mean CPU |\n|---|--:|--:|---|--:|`);
  try {
    for (const [name, edited, request] of REQUESTS.filter(([name]) => wants(name))) {
      const times = [];
      const busy = editor.busy();
      for (let round = 0; round < rounds; round++) {
        const started = performance.now();
        await editor.edit(edited);
        if (!(await request(editor))) throw new Error(`${name} gave a wrong answer`);
        times.push(performance.now() - started);
      }
      const cpu = ((editor.busy() - busy) / rounds).toFixed(0);
      times.sort((one, other) => one - other);
      const [median, slow] = [0.5, 0.9].map((share) => times[Math.floor(rounds * share)]);
      console.log(
        `| ${name} | ${median.toFixed(0)} | ${slow.toFixed(0)} | ${slow <= TARGET_MS ? "yes" : "no"} | ${cpu} |`,
      );
    }
  } finally {
    await editor.close();
    rmSync(folder, { recursive: true });
  }
}

export default async function editor(settings) {
  for (const count of [50, 1]) await timeRequests(count, settings);
}
