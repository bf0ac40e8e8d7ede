import { mapJsonLines } from "../../support/scripting.mjs";

export const title = "JSON Lines to XML";
export const format = "xml";

export const inputs = {
  input: {
    file: "orders.jsonl",
    record(id, random) {
      const customer = {
        name: `${random.title()} ${random.pick(["Ltd", "Traders", "Foods", "& Sons"])}`,
        email: `${random.word()}@example.com`,
        city: random.place(),
      };
      const items = Array.from(
        { length: 1 + random.below(5) },
        () => `{"sku":"SKU-${random.below(100000)}","quantity":${1 + random.below(20)},"price":${random.money()}}`,
      );
      return `{"id":${id},"placed":"${random.date().join("-")}","customer":${JSON.stringify(customer)},"items":[${items.join()}]}\n`;
    },
  },
};

function invoice({ id, placed, customer, items }, attribute) {
  const Line = items.map(({ sku, quantity, price }) => ({
    ...attribute("sku", sku),
    Quantity: quantity,
    Amount: (price * quantity).toFixed(2),
  }));
  return {
    ...attribute("id", id),
    Date: placed,
    Name: customer.name,
    Email: customer.email,
    City: customer.city,
    Line,
  };
}

async function writeInvoices(out, input, convert) {
  out.write("<Invoices>\n");
  await mapJsonLines(input, out, convert);
  out.write("</Invoices>\n");
}

export async function script(out, input) {
  const builder = new (await import("fast-xml-parser")).XMLBuilder({ ignoreAttributes: false });
  const attribute = (name, value) => ({ [`@_${name}`]: value });
  await writeInvoices(out, input, (order) => `${builder.build({ Invoice: invoice(order, attribute) })}\n`);
}

export async function jsonata(out, input) {
  const expression = (await import("jsonata")).default(`(
    $escape := function($text) { $text ~> $replace("&", "&amp;") ~> $replace("<", "&lt;") };
    '<Invoice id="' & id & '"><Date>' & placed & '</Date><Name>' & $escape(customer.name) & '</Name><Email>' & $escape(customer.email)
      & '</Email><City>' & $escape(customer.city) & '</City>' & $join(items.('<Line sku="' & $escape(sku) & '"><Quantity>' & quantity
      & '</Quantity><Amount>' & $round(price * quantity, 2) & '</Amount></Line>')) & '</Invoice>\\n')`);
  await writeInvoices(out, input, (order) => expression.evaluate(order));
}

export const nodeRed = {
  nodes: ([read], work) => [
    read,
    work,
    { type: "xml", property: "payload" },
    {
      type: "function",
      func: 'msg.payload = msg.payload.replace(/<Invoice |<\\/Invoices>/g, "\\n$&"); return msg;',
      outputs: 1,
    },
  ],
  work({ payload }) {
    const attribute = (name, value) => ({ $: { [name]: value } });
    return {
      Invoices: {
        Invoice: payload
          .trimEnd()
          .split("\n")
          .map((line) => invoice(JSON.parse(line), attribute)),
      },
    };
  },
};

const escaped = (column) => `replace(replace(${column}, '&', '&amp;'), '<', '&lt;')`;

export const duckdb = (output, input) => `
  copy (
    select '<Invoice id="' || id || '"><Date>' || placed || '</Date><Name>' || ${escaped("customer.name")} || '</Name><Email>'
      || ${escaped("customer.email")} || '</Email><City>' || ${escaped("customer.city")} || '</City>'
      || array_to_string(list_transform(items, lambda item: '<Line sku="' || ${escaped("item.sku")} || '"><Quantity>' || item.quantity
        || '</Quantity><Amount>' || item.price * item.quantity || '</Amount></Line>'), '') || '</Invoice>'
    from read_json('${input}', format = 'newline_delimited', columns = {
      id: 'bigint', placed: 'date', customer: 'struct(name text, email text, city text)',
      items: 'struct(sku text, quantity int, price decimal(9,2))[]' })
  ) to '${output}' (format csv, header false, quote '', escape '', delimiter '\t', prefix '<Invoices>\n', suffix '\n</Invoices>\n')`;
