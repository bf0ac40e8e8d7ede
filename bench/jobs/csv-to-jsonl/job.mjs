import { csvNode, eachCsvRow } from "../../support/scripting.mjs";

export const title = "CSV to JSON Lines";
export const format = "jsonl";

export const inputs = {
  input: {
    file: "orders.csv",
    head: "id,placed,first,last,email,city,country,sku,quantity,price,status,note\n",
    record(id, random) {
      const [year, month, day] = random.date();
      const note = random.pick(["", "", "", random.word(), `"ring ${random.word()}, then wait"`]);
      const status = random.pick(["OPEN", "OPEN", "SHIPPED", "SHIPPED", "CANCELLED"]);
      const buyer = `${random.title()},${random.title()},${random.word()}.${random.word()}@example.com,${random.place()},${random.pick(["PT", "US", "GB", "FR"])}`;
      return `${id},${month}/${day}/${year},${buyer},SKU-${random.below(100000)},${1 + random.below(20)},${random.money()},${status},${note}\n`;
    },
  },
};

function line(order) {
  if (order.status === "CANCELLED") return "";
  const [month, day, year] = order.placed.split("/");
  const total = Number((Number(order.price) * Number(order.quantity)).toFixed(2));
  const sale = {
    id: Number(order.id),
    placed: `${year}-${month}-${day}`,
    name: `${order.first} ${order.last}`,
    email: order.email,
    city: order.city,
    sku: order.sku,
    total,
  };
  return `${JSON.stringify(sale)}\n`;
}

export const script = (out, input) =>
  eachCsvRow(input, (order) => {
    const text = line(order);
    if (text !== "") out.write(text);
  });

export const nodeRed = {
  nodes: ([read], work) => [read, csvNode(), work],
  work: ({ payload }) => payload.map(line).join(""),
};

export const duckdb = (output, input) => `
  copy (
    select id, placed, first || ' ' || last as name, email, city, sku, price * quantity as total
    from read_csv('${input}', auto_detect = false, header = true, quote = '"', dateformat = '%m/%d/%Y', columns = {
      id: 'bigint', placed: 'date', first: 'text', last: 'text', email: 'text', city: 'text', country: 'text', sku: 'text',
      quantity: 'int', price: 'decimal(9,2)', status: 'text', note: 'text' })
    where status <> 'CANCELLED'
  ) to '${output}' (format json)`;

export const miller = (input) => [
  "--icsv",
  "--ojsonl",
  "filter",
  '$status != "CANCELLED"',
  "then",
  "put",
  `d = splitax($placed, "/");
   $* = { "id": $id, "placed": d[3] . "-" . d[1] . "-" . d[2], "name": $first . " " . $last, "email": $email, "city": $city, "sku": $sku, "total": fmtnum($price * $quantity, "%.2f") }`,
  input,
];
