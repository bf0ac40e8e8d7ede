/** The committed output, imported as an app would import it. */
import { createReadStream, readFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "flowc/runtime";
import { expect, test } from "vitest";
import { Bill, Invoice, Order, toInvoice } from "../../generated/dsl-examples/billing/billing.js";
import { PaymentFile } from "../../generated/dsl-examples/payments/ach.js";
import { ReorderReport } from "../../generated/dsl-examples/reorder-report/reorder-report.js";
import { projectRoot } from "../support/cli.js";

const sample = (path) => join(projectRoot, "dsl-examples", path);
const logger = { info() {}, warn() {}, error() {} };

test("profiles and maps are plain functions", () => {
  const [order] = Order.parse(readFileSync(sample("billing/orders.csv")));
  expect(Invoice.stringify([toInvoice(order)])).toContain("<Due>2026-02-14</Due>\n    <Total>0.30</Total>");
  const file = readFileSync(sample("payments/received.ach"), "utf8");
  expect(PaymentFile.stringify(PaymentFile.parseOne(file))).toBe(file);
});

test("a process takes a stream, and rejects with the place of a bad row", async () => {
  const invoices = await Bill.run({ input: createReadStream(sample("billing/orders.csv")) });
  expect(invoices.map(({ id, total }) => `${id} ${total.toString()}`)).toEqual([
    "1001 0.30",
    "1002 648.00",
    "1004 799.60",
  ]);
  const failure = await Bill.run({ input: readFileSync(sample("billing/mistyped.csv")) }, { logger }).catch(
    (thrown) => thrown,
  );
  expect(failure).toBeInstanceOf(Failure);
  expect(failure).toMatchObject({ kind: "data", line: 2, field: "quantity" });
});

test("reorder-report is scheduled for every morning", () => {
  expect(ReorderReport.definition.on).toMatchObject({ kind: "schedule", cron: "0 6 * * *", zone: "Europe/Berlin" });
});
