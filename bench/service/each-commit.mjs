// node each-commit.mjs FILE: empties the table `queue` into `invoices`, with one durable commit for each message.
import Database from "libsql";
import { toInvoice } from "./orders.mjs";

const database = new Database(process.argv[2]);
database.exec("pragma synchronous = full; pragma busy_timeout = 10000");
const next = database.prepare("select id, body from queue order by id limit 1");
const insert = database.prepare("insert into invoices values (:id, :customer, :total)");
const remove = database.prepare("delete from queue where id = ?");
for (let message = next.get(); message !== undefined; message = next.get()) {
  database.exec("begin immediate");
  insert.run(toInvoice(JSON.parse(message.body)));
  remove.run(message.id);
  database.exec("commit");
}
