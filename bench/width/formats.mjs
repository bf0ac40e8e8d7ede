// One flat record in each format: how its input is made, and how a hand-written script reads and writes it.
import { createReadStream, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { eachCsvRow } from "../support/scripting.mjs";

/** Fixed-width columns: numbers stand to the right. */
const ORDER = { id: 9, placed: 10, first: 12, last: 12, email: 36, city: 14, quantity: 4, price: 9, status: 9 };
const SALE = { id: 9, placed: 10, name: 25, email: 36, city: 14, total: 10 };
const TYPES = { id: "int", placed: "date", quantity: "int", price: "decimal(2)", total: "decimal(2)" };

const isNumber = (name) => name in TYPES && name !== "placed";

export function orderOf(id, random, words = random) {
  return {
    id,
    placed: random.date().join("-"),
    first: words.title(),
    last: words.title(),
    email: `${random.word()}.${random.word()}@example.com`,
    city: words.place(),
    quantity: 1 + random.below(20),
    price: random.money(),
    status: random.pick(["OPEN", "OPEN", "SHIPPED", "SHIPPED", "CANCELLED"]),
  };
}

export const orderNames = Object.keys(ORDER);

/** What a script makes of an order. */
export const saleOf = (order) =>
  order.status === "CANCELLED"
    ? undefined
    : {
        id: Number(order.id),
        placed: order.placed,
        name: `${order.first} ${order.last}`,
        email: order.email,
        city: order.city,
        total: (Number(order.price) * Number(order.quantity)).toFixed(2),
      };

function profile(name, format, widths, attributes = {}) {
  const fields = Object.entries(widths).map(
    ([key, width]) =>
      `  ${key}: ${TYPES[key] ?? "text"} ${format === "fixed" ? `@width(${width})` : (attributes[key] ?? "")}`,
  );
  return `profile ${name}: ${format === "xml" ? `xml(path: "${name}s/${name}")` : format} {\n${fields.join("\n")}\n}\n`;
}

/** The profile of the input. */
export const orderProfile = (format, attributes) => profile("Order", format, ORDER, attributes);

/** The rest of a program that does what `saleOf` does. */
export const salesProgram = (format, handler = "") => `${profile("Result", format, SALE)}
map toSale(order: Order) -> Result {
  ...order
  name: "\${order.first} \${order.last}"
  total: order.price * order.quantity
}

process Main(input: document) -> [Result] {
  for order: Order in input {
    where order.status != "CANCELLED"
    yield toSale(order)
  }${handler}
}
`;

export const escapeXml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const csvCell = (value) => (/[",\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
const fixedLine = (widths, record) =>
  `${Object.entries(widths)
    .map(([name, width]) => String(record[name])[isNumber(name) ? "padStart" : "padEnd"](width))
    .join("")}\n`;
const elements = (record) =>
  Object.entries(record)
    .map(([name, value]) => `<${name}>${escapeXml(String(value))}</${name}>`)
    .join("");
const saleJson = (sale) => JSON.stringify({ ...sale, total: Number(sale.total) });
export const orderJson = (order, indent) => JSON.stringify({ ...order, price: Number(order.price) }, null, indent);

async function eachLine(path, onLine) {
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity })) onLine(line);
}

/** The orders of an XML file, by fast-xml-parser. */
export async function xmlOrders(path, options) {
  const { XMLParser } = await import("fast-xml-parser");
  return new XMLParser({ parseTagValue: false, ...options }).parse(readFileSync(path, "utf8")).Orders.Order;
}

export const formats = {
  csv: {
    input: { head: `${orderNames.join()}\n`, spell: (order) => `${Object.values(order).join()}\n` },
    read: eachCsvRow,
    output: {
      digest: "csv",
      head: `${Object.keys(SALE).join()}\n`,
      spell: (sale) => `${Object.values(sale).map(csvCell).join()}\n`,
    },
  },
  jsonl: {
    input: { spell: (order) => `${orderJson(order)}\n` },
    read: (path, onOrder) => eachLine(path, (line) => onOrder(JSON.parse(line))),
    output: { digest: "jsonl", spell: (sale) => `${saleJson(sale)}\n` },
  },
  json: {
    input: { head: "[", spell: (order) => `${order.id > 1 ? "," : ""}${orderJson(order)}\n`, tail: "]" },
    read: (path, onOrder) => JSON.parse(readFileSync(path, "utf8")).forEach(onOrder),
    output: { digest: "jsonl", head: "[", between: ",", spell: saleJson, tail: "]\n" },
  },
  xml: {
    input: { head: "<Orders>\n", spell: (order) => `<Order>${elements(order)}</Order>\n`, tail: "</Orders>\n" },
    read: async (path, onOrder) => (await xmlOrders(path)).forEach(onOrder),
    output: {
      digest: "xml",
      head: "<Results>\n",
      spell: (sale) => `<Result>${elements(sale)}</Result>\n`,
      tail: "</Results>\n",
    },
  },
  fixed: {
    input: { spell: (order) => fixedLine(ORDER, order) },
    read(path, onOrder) {
      const columns = Object.entries(ORDER);
      return eachLine(path, (line) => {
        const order = {};
        let start = 0;
        for (const [name, width] of columns) order[name] = line.slice(start, (start += width)).trim();
        onOrder(order);
      });
    },
    output: { digest: "text", spell: (sale) => fixedLine(SALE, sale) },
  },
};

/** A script that reads records, converts them, and writes those that it gets. */
export const converting =
  (read, { head = "", between = "", spell, tail = "" }, convert = saleOf) =>
  async (out, path) => {
    let count = 0;
    out.write(head);
    await read(path, (record) => {
      const converted = convert(record);
      if (converted !== undefined) out.write((count++ > 0 ? between : "") + spell(converted));
    });
    out.write(tail);
  };
