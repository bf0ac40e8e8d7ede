// node insert-rows.mjs URL FILE: loads the orders in the usual way, awaiting one insert for each row.
import { createReadStream } from "node:fs";
import papa from "papaparse";
import pg from "pg";

const [url, file] = process.argv.slice(2);
const client = new pg.Client(url);
await client.connect();
const rows = createReadStream(file, "utf8").pipe(
  papa.parse(papa.NODE_STREAM_INPUT, { header: true, skipEmptyLines: true }),
);
for await (const { id, placed, customer, city, quantity, price, note } of rows) {
  await client.query("insert into orders values ($1, $2, $3, $4, $5, $6, $7)", [
    id,
    placed,
    customer,
    city,
    quantity,
    price,
    note || null,
  ]);
}
await client.end();
