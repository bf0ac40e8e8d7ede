// node node-red.mjs JOB OUTPUT INPUT...: a flow of Node-RED's own file and parser nodes and one function node.
// The whole file is one message, which is several times faster there than a message for each record.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import RED from "node-red";

const [name, output, ...inputs] = process.argv.slice(2);
const { nodeRed } = await import(`../jobs/${name}/job.mjs`);
const read = (filename) => ({ type: "file in", filename, filenameType: "str", format: "utf8", encoding: "none" });
const chain = [
  { type: "inject", once: true, onceDelay: 0.001, props: [] },
  ...nodeRed.nodes(inputs.map(read), {
    type: "function",
    func: 'msg.payload = global.get("work")(msg); return msg;',
    outputs: 1,
  }),
  {
    type: "file",
    filename: output,
    filenameType: "str",
    appendNewline: false,
    overwriteFile: "true",
    encoding: "none",
  },
  { type: "function", func: 'global.get("done")();', outputs: 0 },
];
const flows = chain.map((node, index) => ({
  ...node,
  id: `n${index}`,
  z: "tab",
  wires: [index + 1 < chain.length ? [`n${index + 1}`] : []],
}));
const userDir = mkdtempSync(join(tmpdir(), "node-red-"));
writeFileSync(join(userDir, "flows.json"), JSON.stringify([{ id: "tab", type: "tab" }, ...flows]));

function done() {
  rmSync(userDir, { recursive: true });
  process.exit(0);
}

RED.init({
  userDir,
  flowFile: "flows.json",
  httpAdminRoot: false,
  httpNodeRoot: false,
  telemetry: { enabled: false },
  logging: { console: { level: "error" } },
  functionGlobalContext: { work: nodeRed.work, done },
});
await RED.start();
