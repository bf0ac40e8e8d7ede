import { csvNode, eachCsvRow } from "../../support/scripting.mjs";

export const title = "Look up, group and sum";
export const format = "csv";
export const anyOrder = true;

export const inputs = {
  input: {
    file: "sales.csv",
    head: "id,sold,customer,sku,quantity,price,channel\n",
    record: (id, random) =>
      `${id},${random.date().join("-")},C${100001 + random.below(10000)},SKU-${random.below(100000)},${1 + random.below(20)},${random.money()},${random.pick(["web", "shop", "phone"])}\n`,
  },
  table: {
    file: "customers.csv",
    records: 10000,
    head: "id,name,region,segment\n",
    record: (id, random) =>
      `C${100000 + id},${random.title()} ${random.title()},${random.place()},${random.pick(["retail", "trade", "public", "online"])}\n`,
  },
};

function tally() {
  const customers = new Map();
  const groups = new Map();
  return {
    know: (customer) => customers.set(customer.id, customer),
    add: (sale) => {
      const { region, segment } = customers.get(sale.customer);
      const key = `${region},${segment}`;
      let group = groups.get(key);
      if (group === undefined) groups.set(key, (group = { sales: 0, cents: 0 }));
      group.sales++;
      group.cents += Math.round(Number(sale.price) * 100) * Number(sale.quantity);
    },
    csv: () =>
      `region,segment,sales,revenue\n${[...groups].map(([key, { sales, cents }]) => `${key},${sales},${(cents / 100).toFixed(2)}\n`).join("")}`,
  };
}

export async function script(out, input, table) {
  const totals = tally();
  await eachCsvRow(table, totals.know);
  await eachCsvRow(input, totals.add);
  out.write(totals.csv());
}

export const nodeRed = {
  nodes: ([sales, customers], work) => [
    customers,
    csvNode(),
    { type: "function", func: "msg.table = msg.payload; return msg;", outputs: 1 },
    sales,
    csvNode(),
    work,
  ],
  work({ table, payload }) {
    const totals = tally();
    table.forEach(totals.know);
    payload.forEach(totals.add);
    return totals.csv();
  },
};

export const duckdb = (output, input, table) => `
  copy (
    select region, segment, count(*) as sales, sum(price * quantity) as revenue
    from read_csv('${input}', auto_detect = false, header = true, columns = {
      id: 'bigint', sold: 'date', customer: 'text', sku: 'text', quantity: 'int', price: 'decimal(9,2)', channel: 'text' }) as sale
    join read_csv('${table}', auto_detect = false, header = true, columns = {
      id: 'text', name: 'text', region: 'text', segment: 'text' }) as buyer on buyer.id = sale.customer
    group by all
  ) to '${output}' (header)`;

export const miller = (input, table) =>
  [
    ["--csv", "join", "-f", table, "-l", "id", "-r", "customer", "-j", "customer"],
    ["put", "$cents = round($price * 100) * $quantity"],
    ["stats1", "-a", "count,sum", "-f", "cents", "-g", "region,segment"],
    [
      "put",
      '$* = { "region": $region, "segment": $segment, "sales": $cents_count, "revenue": fmtnum($cents_sum / 100, "%.2f") }',
      input,
    ],
  ].flatMap((verb, index) => (index === 0 ? verb : ["then", ...verb]));
