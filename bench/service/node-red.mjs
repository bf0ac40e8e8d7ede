// node node-red.mjs FOLDER: serves the map through Node-RED's `http in`, `function` and `http response` nodes.
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import RED from "node-red";
import { toInvoice } from "./orders.mjs";

const userDir = process.argv[2];
const nodes = [
  { id: "in", type: "http in", url: "/quote", method: "post", wires: [["map"]] },
  {
    id: "map",
    type: "function",
    func: `msg.payload = (${toInvoice.toString()})(msg.payload); return msg;`,
    wires: [["out"]],
  },
  { id: "out", type: "http response", wires: [] },
];
mkdirSync(userDir, { recursive: true });
writeFileSync(
  join(userDir, "flows.json"),
  JSON.stringify([{ id: "tab", type: "tab" }, ...nodes.map((node) => ({ ...node, z: "tab" }))]),
);
const server = createServer((request, response) => RED.httpNode(request, response));
RED.init(server, {
  userDir,
  flowFile: "flows.json",
  httpAdminRoot: false,
  httpNodeRoot: "/",
  telemetry: { enabled: false },
  logging: { console: { level: "error" } },
});
RED.events.once("flows:started", () =>
  server.listen(0, "127.0.0.1", () => console.error(`serving on http://127.0.0.1:${server.address().port}`)),
);
await RED.start();
